/* Branches that someone else must bring up to date: a stack's layer, and a fork closed to ship. */
#include "policy/rules.h"

bool leaves_base_to_others(const Turn *turn) {
    return is_layer(turn) || offers_changes(turn);
}

/* Elsewhere ship learns this by merging. */
bool look_at_lineage(Turn *turn, Text verdict) {
    const OnHead *on_head = &turn->state->on_head;
    Text base = turn->facts->base;

    return !same(on_head->merged_base, base) && !same(on_head->lacked_base, base) &&
           inspect(turn, verdict, (Order){.needs = NEED_LINEAGE, .base = base});
}

bool failed_on_base(const Turn *turn, Failures failures) {
    EACH (failure, failures)
        if (texts_have(turn->state->on_head.broken_on_base, failure->signature))
            return true;
    return false;
}

bool failure_may_be_the_bases(const Turn *turn, const Order *work) {
    const State *state = turn->state;

    if (!leaves_base_to_others(turn) || work->task != TASK_FIX || !blank(state->round.commit) ||
        same(state->on_head.merged_base, turn->facts->base))
        return false;
    return failed_on_base(turn, work->failures) || (is_layer(turn) && turn->facts->parent_is_open);
}

bool wait_for_others_to_catch_up(Turn *turn, Text verdict) {
    return leaves_base_to_others(turn) &&
           (look_at_lineage(turn, verdict) ||
            (is_layer(turn) ? wait_for_restack : wait_for_fork_update)(turn, verdict));
}
