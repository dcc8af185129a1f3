/* The last rules, reached only when the checks are green: does GitHub agree that it can merge? */
#include "policy/rules.h"

#define UPDATES_IN_A_ROW 2
#define REVIEW_REQUESTS 10

bool leave_draft(Turn *turn) {
    const Facts *facts = turn->facts;

    if (!facts->draft)
        return false;
    /* Whoever made it a draft during the session does not want it merged yet. */
    if (turn->state->was_undrafted)
        return wait_for(turn, (Wait){"draft", REASON_MERGE_BLOCKED, AWAIT_PUSH, 0},
                        "Someone made the pull request a draft. ship goes on once it is marked "
                        "ready for review.");
    return act(turn, "draft", (Order){.kind = ACTION_MARK_READY, .run_count = facts->run_count},
               "Marking the draft ready for review.");
}

/* GitHub sends no event when it has worked this out, so ask again. */
static bool ask_again(Turn *turn, Text verdict, Millis patience, Text waiting, Text stalled) {
    return wait_patiently(turn, (Wait){verdict, REASON_WAITING, AWAIT_PUSH | AWAIT_REVIEW, 0},
                          waiting,
                          (Patience){verdict, patience, true, REASON_MERGE_BLOCKED, stalled});
}

bool wait_for_mergeability(Turn *turn) {
    const Facts *facts = turn->facts;
    bool stale = facts->merge_state == MERGE_CONFLICTING ||
                 (facts->merge_state == MERGE_BEHIND && !facts->has_queue &&
                  same(turn->state->on_head.merged_base, facts->base));

    return (facts->merge_state == MERGE_UNKNOWN || stale) &&
           ask_again(turn, "mergeability_unknown", turn->limits->stall_after,
                     "Waiting for GitHub to work out whether the branch can merge.",
                     "GitHub has not said whether the branch can merge, and gave no reason.");
}

static Text missing_review(const Facts *facts) {
    if (facts->objectors.count > 0)
        return textf("%s asked for changes, and must review again.",
                     texts_listed(facts->objectors));
    if (facts->approval_missing)
        return facts->needs_code_owner
                   ? "A required approval is missing; the rules ask for one from code owners."
                   : "A required approval is missing.";
    EACH (thread, facts->threads)
        if (facts->needs_resolved_threads && !thread->is_review)
            return "The rules require every review thread to be resolved, and some are open.";
    return NULL;
}

/* GitHub says BEHIND only where a rule requires the update. A merge queue does it itself. */
bool update_branch(Turn *turn) {
    const Facts *facts = turn->facts;

    if (facts->merge_state != MERGE_BEHIND || facts->has_queue)
        return false;
    if (same(turn->state->on_head.conflicting_base, facts->base))
        return resolve_with_agent(turn);
    if (turn->state->updates_in_a_row < UPDATES_IN_A_ROW)
        return merge_base(turn, "behind", MERGE_TO_UPDATE,
                          textf("Merging %s, which GitHub requires.", facts->base_branch));
    return missing_review(facts) == NULL &&
           wait_for(turn, (Wait){"behind", REASON_UPDATE_NEEDED, AWAIT_PUSH, 0},
                    textf("Only the update is left: %s moved again after ship had updated "
                          "the branch %d times in a row.",
                          facts->base_branch, UPDATES_IN_A_ROW));
}

static bool wait_for_review_bots(Turn *turn) {
    const OnHead *on_head = &turn->state->on_head;
    /* Most bots leave drafts alone. */
    Millis until = greatest(on_head->since, on_head->undrafted_at) + turn->limits->review_bot_wait;
    Texts silent = {0};

    EACH (bot, turn->limits->review_bots)
        if (!texts_match(turn->facts->head_reviewers, *bot))
            texts_add(&silent, *bot);
    return silent.count > 0 && turn->now < until &&
           wait_for(turn, (Wait){"waiting_for_review", REASON_WAITING, AWAIT_REVIEW, until},
                    textf("Waiting for %s to review %s.", texts_listed(silent),
                          short_sha(turn->facts->head)));
}

bool wait_for_review(Turn *turn) {
    const State *state = turn->state;
    const Facts *facts = turn->facts;
    Text missing = missing_review(facts);

    if (missing == NULL)
        return wait_for_review_bots(turn);
    if (facts->stale_reviewers.count > 0 && !state->on_head.review_asked &&
        state->review_requests < REVIEW_REQUESTS)
        return act(turn, "waiting_for_review",
                   (Order){.kind = ACTION_REQUEST_REVIEW, .logins = facts->stale_reviewers},
                   "Asking for review again.");
    return wait_for(
        turn, (Wait){"waiting_for_review", REASON_REVIEW, AWAIT_REVIEW, 0},
        textf("Only a person's review is missing, and waiting costs nothing. %s", missing));
}

static Text blocking_rule(const Turn *turn) {
    const Facts *facts = turn->facts;
    const PushRules *rulesets = &turn->state->evidence.base_rules;
    Texts rules = {0};

    if (facts->base_rules.signatures || rulesets->signatures)
        texts_add(&rules, "commit signatures");
    if (facts->base_rules.linear_history || rulesets->linear_history)
        texts_add(&rules, "linear history");
    if (facts->needs_code_owner)
        texts_add(&rules, "review by code owners");
    if (rules.count == 0)
        return "GitHub blocks the merge, and gave no reason.";
    return textf("GitHub blocks the merge. The rules of %s require %s.", facts->base_branch,
                 texts_listed(rules));
}

/* UNSTABLE means an optional check is not green. That is fine only if ship knows which. */
static bool instability_is_explained(const Facts *facts) {
    EACH (check, facts->checks)
        if (check->colour == COLOUR_RED || check->colour == COLOUR_PENDING)
            return true;
    return facts->replaced_red || facts->runs.count > 0;
}

bool wait_while_blocked(Turn *turn) {
    const Facts *facts = turn->facts;
    Text why = NULL;

    if (facts->merge_state == MERGE_UNSTABLE && !instability_is_explained(facts))
        why = "GitHub says that a check is not passing, and gave no reason.";
    else if (facts->merge_state != MERGE_BLOCKED)
        return false;
    else if (rules_are_stale(turn))
        return inspect(turn, "blocked", (Order){.needs = NEED_RULES});
    else
        why = blocking_rule(turn);
    return ask_again(turn, "blocked", turn->limits->check_grace,
                     textf("Waiting in case this is out of date: %s", why), why);
}

static bool auto_merge(Turn *turn) {
    const OnHead *on_head = &turn->state->on_head;
    Millis settled = on_head->merge_sent_at + turn->limits->check_grace;

    /* GitHub may have merged without saying so yet, and a second call could merge twice. */
    if (on_head->merge_sent_at != 0 && turn->now < settled)
        return wait_for(turn,
                        (Wait){"ready", REASON_WAITING, AWAIT_PUSH,
                               least(settled, next_look(turn, on_head->merge_sent_at))},
                        "Waiting for GitHub to confirm the merge.");
    if (on_head->queued)
        return wait_for(turn, (Wait){"dequeued", REASON_QUEUE_FAILED, AWAIT_PUSH, 0},
                        textf("The merge queue dropped %s.", short_sha(turn->facts->head)));
    /* The project may have turned auto-merge off since the session began. */
    if (!same(turn->state->evidence.config_head, turn->facts->default_head))
        return inspect(turn, "ready",
                       (Order){.needs = NEED_CONFIG, .base = turn->facts->default_head});
    /* Without a squash, the rulesets decide between a merge commit and a rebase. */
    if (!turn->facts->can_squash && rules_are_stale(turn))
        return inspect(turn, "ready", (Order){.needs = NEED_RULES});
    return act(turn, "ready", (Order){.kind = ACTION_MERGE},
               textf("Merging %s, which passed CI, review and QA.", short_sha(turn->facts->head)));
}

static bool a_check_passed(const Facts *facts) {
    EACH (check, facts->checks)
        if (check->colour == COLOUR_GREEN)
            return true;
    return false;
}

bool finish(Turn *turn) {
    if (turn->limits->auto_merge && a_check_passed(turn->facts))
        return auto_merge(turn);
    if (turn->limits->auto_merge)
        note(turn, "Auto-merge left this commit to you, because no check passed on it.");
    return move(turn, "ready", REASON_READY,
                textf("%s is ready: %s, the review is settled, and GitHub can merge it.",
                      short_sha(turn->facts->head),
                      turn->facts->checks.count > 0 ? "its checks pass" : "there is no CI"));
}
