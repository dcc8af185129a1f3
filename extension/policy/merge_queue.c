/* A merge queue merges with nobody watching, so ship stays in one only while it would merge itself.
 */
#include "policy/rules.h"

void follow_merge_queue(Turn *turn) {
    OnHead *on_head = &turn->state->on_head;
    /* GitHub can take a moment to show an entry. */
    bool may_show_late =
        on_head->in_queue && turn->now < on_head->merge_sent_at + turn->limits->check_grace;

    on_head->in_queue = on_head->merge_sent_at != 0 && !on_head->left_queue &&
                        (turn->facts->in_queue || may_show_late);
}

bool wait_in_queue(Turn *turn) {
    turn->stays_queued = true;
    turn->state->on_head.queued = true;
    return wait_for(turn, (Wait){"queued", REASON_WAITING, AWAIT_PUSH | AWAIT_REVIEW, 0},
                    "Waiting for the merge queue.");
}

/* A person who queued it has decided, and a queued branch takes no pushes. */
bool respect_persons_queue(Turn *turn) {
    if (!turn->facts->in_queue || turn->state->on_head.in_queue)
        return false;
    if (!instruction_waits(turn->state))
        return wait_in_queue(turn);
    return act(turn, "instruction", (Order){.kind = ACTION_DEQUEUE},
               "Leaving the merge queue, to follow the instruction.");
}

/* The rules have chosen something other than the merge. They choose it again once it is out. */
void leave_queue_on_doubt(Turn *turn) {
    const State *state = turn->state;

    if (state->status == STATUS_ACTIVE && state->on_head.in_queue && turn->facts->in_queue &&
        !turn->stays_queued && state->order.kind != ACTION_INSPECT && blank(turn->facts->gap))
        act(turn, "unqueued", (Order){.kind = ACTION_DEQUEUE},
            textf("Leaving the merge queue. %s", state->detail));
}

/* A halted session takes no action, so the engine does this one beside it. */
void leave_queue_on_halt(Turn *turn) {
    State *state = turn->state;
    OnHead *on_head = &state->on_head;

    if (state->status == STATUS_ACTIVE || status_is_merged(state->status) || !on_head->in_queue)
        return;
    /* A request to join may still be on its way. */
    turn->decision.leaves_queue_by =
        greatest(turn->now, on_head->merge_sent_at + turn->limits->check_grace);
    on_head->in_queue = on_head->queued = false;
    on_head->left_queue = true;
}
