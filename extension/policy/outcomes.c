/* What the end of any action but a probe or an agent's run means for its session. */
#include "policy/rules.h"

#define ERRORS_IN_A_ROW 5
#define MISSES_IN_A_ROW 2
#define LONGEST_RETRY 30 /* in units of ship.retry_delay */

/* A log is fetched once, so its reading moves to the newer finding. */
static void refresh_ci(Turn *turn, CiEvidence *kept, CiEvidence fresh, Text key) {
    EACH (finding, fresh.findings)
        EACH (old, kept->findings)
            if (old->log_read && !finding->log_read && old->subject == finding->subject &&
                old->id == finding->id) {
                finding->log_read = true;
                finding->cause = old->cause;
                finding->signature = old->signature;
                finding->specific = old->specific;
            }
    fresh.key = key;
    fresh.since = same(kept->key, key) ? kept->since : turn->now;
    fresh.at = turn->now;
    *kept = fresh;
}

static void refresh_people(Turn *turn, Evidence *kept, const Evidence *fresh) {
    EACH (login, turn->finished.logins) {
        Person *person = NULL;

        EACH (known, kept->people)
            if (same(known->login, *login))
                person = known;
        if (person == NULL)
            person = APPEND(kept->people);
        *person = (Person){*login, false, turn->now};
        EACH (found, fresh->people)
            if (same(found->login, *login))
                person->can_write = found->can_write;
    }
}

void take_evidence(Turn *turn) {
    const Order *asked = &turn->finished;
    const Evidence *fresh = &turn->event->evidence;
    Evidence *kept = &turn->state->evidence;

    if (!blank(fresh->config_error)) {
        move(turn, "invalid_config", REASON_ERROR, fresh->config_error);
        return;
    }
    turn->state->configured |= (asked->needs & NEED_CONFIG) != 0;
    if (asked->needs & NEED_CI)
        refresh_ci(turn, &kept->ci, fresh->ci, asked->ci_key);
    if (asked->needs & NEED_BASE_CI)
        refresh_ci(turn, &kept->base_ci, fresh->base_ci, asked->base_key);
    if (asked->needs & NEED_PEOPLE)
        refresh_people(turn, kept, fresh);
    if (asked->needs & NEED_CHANGED_FILES) {
        kept->files_head = asked->head;
        kept->changed_workflows = fresh->changed_workflows;
    }
    if (asked->needs & NEED_PUSHES) {
        kept->pushes_head = asked->head;
        kept->pushes = fresh->pushes;
    }
    if (asked->needs & NEED_RULES) {
        kept->rules_at = turn->now;
        kept->base_rules = fresh->base_rules;
        kept->head_rules = fresh->head_rules;
    }
    if (asked->needs & NEED_CI_SIGNS) {
        kept->signs_head = asked->head;
        kept->signs_of_ci = fresh->signs_of_ci;
    }
    look_again(turn, "inspected", NULL);
}

static void take_merged_base(Turn *turn, const Done *done) {
    State *state = turn->state;

    state->retested_on_base |= turn->finished.purpose == MERGE_TO_RETEST;
    if (!blank(done->commit)) {
        state->pending = (Pending){.commit = done->commit, .purpose = turn->finished.purpose};
        look_again(turn, "merged_base", textf("Merged %s in.", state->base_branch));
    } else if (done->conflicts.count > 0) {
        state->on_head.conflicting_base = turn->finished.base;
        state->on_head.conflicts = done->conflicts;
        look_again(turn, "conflicts",
                   textf("Found conflicts in %s.", texts_listed(done->conflicts)));
    } else {
        state->on_head.merged_base = turn->finished.base;
        look_again(turn, "up_to_date", NULL);
    }
}

static void retry(Turn *turn, Text verdict, Reason reason, Text detail) {
    Millis unit = turn->limits->retry_delay;
    Millis until = back_off(turn, unit, LONGEST_RETRY * unit);

    wait_for(turn, (Wait){verdict, reason, 0, until}, detail);
}

static void retry_or_give_up(Turn *turn, int tries, Text detail) {
    if (++turn->state->errors >= tries)
        move(turn, "error", REASON_ERROR, detail);
    else
        retry(turn, "error", REASON_WAITING, textf("Waiting to try again. %s", detail));
}

static void take_push(Turn *turn, const Done *done) {
    State *state = turn->state;
    Text commit = state->pending.commit;

    if (done->pushed) {
        land_pending(turn);
        look_again(turn, "pushed", textf("Pushed %s.", short_sha(commit)));
    } else if (state->pr == 0) {
        move(turn, "moved", REASON_PERSON_PUSHED,
             textf("Someone else pushed to %s.", state->branch));
    } else {
        /* The next probe says who moved it, unless GitHub lags. */
        wait_for(turn,
                 (Wait){"moved", REASON_WAITING, 0, next_look(turn, waiting_since(turn, "move"))},
                 "The branch moved before ship could push.");
    }
}

static void record_rerun(Turn *turn, bool refused) {
    *APPEND(turn->state->on_head.reruns) =
        (Rerun){turn->finished.run, turn->finished.attempt, turn->now, refused};
}

static void record_review_request(State *state) {
    state->on_head.review_asked = true;
    state->review_requests++;
}

static void take_merge(Turn *turn, const Done *done) {
    State *state = turn->state;

    state->on_head.merge_sent_at = turn->now;
    state->on_head.queued = done->queued;
    look_again(turn, "queued", done->merged ? "Merged." : "Joined the merge queue.");
    if (done->merged)
        move(turn, "merged", REASON_AUTO_MERGED, textf("ship merged %s.", short_sha(state->head)));
}

static void record_undrafting(Turn *turn) {
    turn->state->on_head.undrafted_at = turn->now;
    turn->state->on_head.runs_as_draft = turn->finished.run_count;
}

void take_result(Turn *turn) {
    State *state = turn->state;
    const Done *done = &turn->event->done;

    switch (turn->finished.kind) {
    case ACTION_MERGE_BASE:
        take_merged_base(turn, done);
        break;
    case ACTION_PUSH:
        take_push(turn, done);
        break;
    case ACTION_RERUN:
        record_rerun(turn, false);
        look_again(turn, "rerun", textf("Re-ran run %lld.", (long long)turn->finished.run));
        break;
    case ACTION_REPLY:
        record_answers(state);
        look_again(turn, "replied", "Replied to the review.");
        break;
    case ACTION_REQUEST_REVIEW:
        record_review_request(state);
        look_again(turn, "review_requested",
                   textf("Asked %s to review again.", texts_listed(turn->finished.logins)));
        break;
    case ACTION_MARK_READY:
        record_undrafting(turn);
        state->on_head.undrafted = true;
        look_again(turn, "marked_ready", "Marked the draft ready for review.");
        break;
    case ACTION_OPEN_PR:
        state->pr = done->pr;
        state->adopting = false;
        state->on_head.since = turn->now;
        look_again(turn, "opened", textf("Opened pull request #%d.", done->pr));
        break;
    case ACTION_DISPATCH:
        state->on_head.dispatched_at = turn->now;
        look_again(turn, "dispatched", "Started the preview workflow.");
        break;
    default:
        take_merge(turn, done);
    }
}

/* The write may have happened, so the wait that must follow it begins. */
static void allow_for_unseen_write(Turn *turn) {
    if (turn->finished.kind == ACTION_MERGE)
        turn->state->on_head.merge_sent_at = turn->now;
    if (turn->finished.kind == ACTION_MARK_READY)
        record_undrafting(turn);
}

static void take_rejection(Turn *turn, Text detail) {
    if (turn->finished.kind == ACTION_RERUN) {
        record_rerun(turn, true);
        look_again(turn, "refused", detail);
    } else if (turn->finished.kind == ACTION_REQUEST_REVIEW) {
        record_review_request(turn->state);
        look_again(turn, "refused", detail);
    } else {
        retry_or_give_up(turn, ERRORS_IN_A_ROW, detail);
    }
}

void take_fault(Turn *turn) {
    State *state = turn->state;
    const Fault *fault = &turn->event->fault;
    Millis until = turn->now + greatest(1, fault->wait);

    if (state->status == STATUS_PAUSED && fault->kind != FAULT_FATAL) {
        wait_for(turn, (Wait){"paused", state->reason, AWAIT_PUSH, 0}, state->detail);
        return;
    }
    switch (fault->kind) {
    case FAULT_RELEASED:
        look_again(turn, "released", NULL);
        break;
    case FAULT_RATE_LIMIT:
        turn->decision.closes = GATE_GITHUB;
        wait_for(turn, (Wait){"rate_limited", REASON_GITHUB_LIMIT, 0, until}, fault->detail);
        break;
    case FAULT_GATE:
        wait_for(turn, (Wait){"deferred", fault->gate_reason, 0, until}, fault->detail);
        break;
    case FAULT_OUTAGE:
        allow_for_unseen_write(turn);
        retry(turn, "outage", REASON_GITHUB_DOWN, fault->detail);
        break;
    case FAULT_LOGIN:
        retry(turn, "login", REASON_GITHUB_LOGIN, fault->detail);
        break;
    case FAULT_PERMISSION:
        move(turn, "permission_denied", REASON_PERMISSION, fault->detail);
        break;
    case FAULT_NOT_FOUND:
        retry_or_give_up(turn, MISSES_IN_A_ROW, fault->detail);
        break;
    case FAULT_REJECTED:
        take_rejection(turn, fault->detail);
        break;
    case FAULT_FATAL:
        move(turn, "error", REASON_ERROR, fault->detail);
        break;
    default:
        allow_for_unseen_write(turn);
        retry_or_give_up(turn, ERRORS_IN_A_ROW, fault->detail);
    }
}

void take_loss(Turn *turn) {
    State *state = turn->state;
    bool lost = turn->event->kind == EVENT_LOST;

    allow_for_unseen_write(turn);
    /* Nobody knows what the run cost. A late report corrects the estimate. */
    if (turn->finished.kind == ACTION_AGENT) {
        turn->decision.cost = least(turn->limits->unpriced_run_usd, turn->finished.budget);
        turn->decision.cost_estimated = true;
        state->spent += turn->decision.cost;
        state->rounds += lost;
    }
    look_again(turn, lost ? "lost" : "interrupted",
               lost ? "The runner was lost, and its work was taken back." : NULL);
}
