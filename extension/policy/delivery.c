/* The end of a round: its one push, and then its replies. */
#include "policy/rules.h"

static const Thread *open_thread(const Facts *facts, Text id) {
    EACH (thread, facts->threads)
        if (same(thread->id, id))
            return thread;
    return NULL;
}

static bool push_round(Turn *turn) {
    State *state = turn->state;

    state->round.retargeted_at = state->retargeted_at;
    state->round.is_sent = true;
    state->round.is_signed = signatures_are_required(turn);
    return act(turn, "unpushed", (Order){.kind = ACTION_PUSH},
               textf("Pushing %s.", short_sha(state->round.commit)));
}

static bool send_replies(Turn *turn) {
    State *state = turn->state;
    Answers still_open = {0};

    EACH (answer, state->unsent) {
        const Thread *thread = open_thread(turn->facts, answer->thread);

        if (thread == NULL)
            continue;
        EACH (remark, thread->remarks)
            answer->stays_open |= remark->id > answer->through ||
                                  remark->edited_at > answer->edited_at || remark->holds;
        *APPEND(still_open) = *answer;
    }
    state->unsent = still_open;
    return still_open.count > 0 &&
           act(turn, "review_feedback", (Order){.kind = ACTION_REPLY}, "Replying to the review.");
}

bool deliver_round(Turn *turn) {
    const Round *round = &turn->state->round;

    if (round->is_open)
        return false;
    return blank(round->commit) ? send_replies(turn) || ask_question(turn) : push_round(turn);
}
