#include "policy/late_run.h"

/* The loss counted as a round, and there has been no other since. */
static bool has_done_nothing_since(const State *state, const State *at_loss) {
    ActionKind next = state->order.kind;

    return state->rounds == at_loss->rounds + 1 &&
           same(state->round.commit, at_loss->round.commit) && !state->round.is_sent &&
           state->unsent.count == at_loss->unsent.count &&
           (next == ACTION_PROBE || next == ACTION_INSPECT || next == ACTION_AGENT);
}

bool policy_wants_late_run(const State *state, const State *at_loss) {
    return state->status == STATUS_ACTIVE && same(state->head, at_loss->head) &&
           state->retargeted_at == at_loss->retargeted_at &&
           state->instructions_given == at_loss->instructions_given &&
           same(state->mission.ticket_digest, at_loss->mission.ticket_digest) &&
           has_done_nothing_since(state, at_loss);
}

void policy_restore_run(State *state, const State *at_loss) {
    state->order = at_loss->order;
    state->order.kind = ACTION_AGENT;
    state->rounds = at_loss->rounds;
}
