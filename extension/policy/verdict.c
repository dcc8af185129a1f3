/* The verdict on a probe: the first rule that matches decides. */
#include "policy/rules.h"

bool end_if_over(Turn *turn) {
    const State *state = turn->state;

    if (turn->facts->openness == PR_MERGED && state->on_head.merge_sent_at != 0)
        return end_as_merged_by_ship(turn);
    if (turn->facts->openness == PR_MERGED)
        return move(turn, "merged", REASON_MERGED, "The pull request was merged.");
    if (turn->facts->openness == PR_CLOSED)
        return move(turn, "closed", REASON_CLOSED,
                    state->pr == 0 ? "The ticket was closed." : "The pull request was closed.");
    /* A merge closes the ticket too, so a reply that says nothing of the pull request must wait. */
    if (turn->facts->ticket_closed && turn->facts->openness == PR_OPEN)
        return move(turn, "closed", REASON_CLOSED, "The ticket was closed.");
    return false;
}

bool stay_paused(Turn *turn) {
    const State *state = turn->state;

    return state->status == STATUS_PAUSED &&
           wait_for(turn, (Wait){"paused", state->reason, AWAIT_PUSH, 0}, state->detail);
}

bool read_config(Turn *turn) {
    return !turn->state->configured && inspect(turn, "starting", (Order){.needs = NEED_CONFIG});
}

bool wait_for_whole_reply(Turn *turn) {
    Text detail = NULL;

    if (blank(turn->facts->gap))
        return false;
    detail = textf("Waiting for a whole reply from GitHub: %s", turn->facts->gap);
    return wait_patiently(
        turn, (Wait){"partial_reply", REASON_WAITING, AWAIT_PUSH, 0}, detail,
        (Patience){TIMER_WHOLE_REPLY, turn->limits->stall_after, true, REASON_GITHUB_DOWN, detail});
}

bool refuse(Turn *turn) {
    const Facts *facts = turn->facts;
    Texts forbidden = turn->limits->forbidden_target_branches;
    Text why = NULL;

    if (texts_match(forbidden, facts->base_branch))
        why = textf("The base branch %s is forbidden by ship.forbidden_target_branches.",
                    facts->base_branch);
    else if (!facts->fork &&
             (same(facts->branch, facts->default_branch) || texts_match(forbidden, facts->branch)))
        why = textf("The pull request's own branch is %s, and ship never pushes to the "
                    "default branch or a forbidden one.",
                    facts->branch);
    return why != NULL && move(turn, "refused", REASON_ERROR, why);
}

void decide_from_facts(Turn *turn) {
    int pr = turn->state->pr;

    check_inheritance(turn);
    if (turn->state->pr != pr) {
        look_again(turn, "starting_afresh", "The earlier pull request is closed.");
        return;
    }
    if (blank(turn->facts->gap))
        follow_merge_queue(turn);
    for (const Rule *rule = kind_of(turn->state)->rules; !(*rule)(turn); rule++)
        continue;
    leave_queue_on_doubt(turn);
    remember_situation(turn);
}
