/* An errand: an answer, or one small job. It stands beside any session on the same pull request. */
#include "policy/rules.h"

#define VERDICT "unanswered"

static bool give_up(Turn *turn, Text why) {
    return move(turn, VERDICT, REASON_ERROR, why);
}

/* GitHub can announce a comment a moment before it lists it. */
static bool find_thread(Turn *turn) {
    Errand *errand = &turn->state->errand;
    Millis since = 0;

    if (blank(errand->thread))
        errand->thread = turn->facts->asked_in;
    if (errand->comment == 0 || !blank(errand->thread))
        return false;
    since = waiting_since(turn, TIMER_WHOLE_REPLY);
    return turn->now < since + turn->limits->check_grace &&
           wait_for(turn, (Wait){VERDICT, REASON_WAITING, 0, next_look(turn, since)},
                    "Waiting for GitHub to show the question.");
}

static Failures failures_in(const CiEvidence *ci) {
    Failures failures = {0};

    EACH (finding, ci->findings)
        if (finding->judgement == JUDGED_FAILED && finding->subject != SUBJECT_RUN)
            *APPEND(failures) = red_failure(&(Red){.finding = *finding});
    return failures;
}

bool give_answer(Turn *turn) {
    State *state = turn->state;
    const Facts *facts = turn->facts;
    Order order = {.task = TASK_ANSWER};

    if (state->errand.job == JOB_REBASE)
        return false;
    if (find_thread(turn))
        return true;
    /* Nobody resumes an errand from GitHub, so it ends where a session would hold. */
    if (state->spent + state->last_cost > turn->limits->max_spend_usd && !state->granted)
        return give_up(turn, textf("There is no answer within the spend ceiling of %s.",
                                   dollars(turn->limits->max_spend_usd)));
    state->head = facts->head;
    state->branch = facts->branch;
    state->fork = facts->head_repository;
    state->base_branch = facts->base_branch;
    if (!blank(facts->red_digest) && !same(state->evidence.ci.key, facts->head))
        return inspect(turn, VERDICT, (Order){.needs = NEED_CI, .ci_key = facts->head});
    if (!blank(facts->red_digest))
        order.failures = failures_in(&state->evidence.ci);
    if (!blank(state->errand.thread))
        APPEND(order.answers)->thread = state->errand.thread;
    return launch(turn, VERDICT, order, "An agent is reading the code to answer.");
}

void take_answer(Turn *turn) {
    look_again(turn, "answered", turn->event->run.summary);
    move(turn, "answered", REASON_DONE, turn->event->run.summary);
}

/* Where a session would wait for a person, the errand says why and ends. */
static bool merge_or_give_up(Turn *turn) {
    const State *state = turn->state;

    merge_base(turn, "behind", MERGE_TO_UPDATE, textf("Merging %s.", turn->facts->base_branch));
    if (state->status == STATUS_ACTIVE && state->order.kind == ACTION_PROBE)
        give_up(turn, state->detail);
    return true;
}

bool merge_base_once(Turn *turn) {
    State *state = turn->state;
    const Facts *facts = turn->facts;

    if (state->rounds > 0)
        return move(turn, "rebased", REASON_DONE,
                    textf("Merged %s into %s as %s.", state->base_branch, state->branch,
                          short_sha(state->head)));
    if (same(state->on_head.merged_base, facts->base))
        return move(turn, "up_to_date", REASON_DONE,
                    textf("%s already holds all of %s.", state->branch, state->base_branch));
    if (same(state->on_head.conflicting_base, facts->base))
        return move(turn, "conflicts", REASON_CONFLICT,
                    textf("%s conflicts with %s, so nothing was pushed.", state->branch,
                          state->base_branch));
    if (offers_changes(turn))
        return give_up(turn, "The fork does not let ship push to its branch.");
    /* A push now would cost that session its round. */
    if (facts->session_is_at_work)
        return wait_for(turn,
                        (Wait){"behind", REASON_WAITING, 0, next_look(turn, state->on_head.since)},
                        "Waiting for the session on this pull request to finish its round.");
    if (blank(state->round.commit))
        return merge_or_give_up(turn);
    state->round.is_open = false;
    return deliver_round(turn);
}
