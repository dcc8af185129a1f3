/* A bot has moved the head under a round that was paid for. The round goes on top, if it can. */
#include "policy/rules.h"

bool keep_round_to_carry(Turn *turn) {
    Round *round = &turn->state->round;

    if (round->task == TASK_NONE || blank(round->commit) || !round->is_worth_pushing ||
        round->is_sent_back || offers_changes(turn))
        return false;
    if (blank(round->built_on))
        round->built_on = turn->state->head;
    round->is_open = false;
    return true;
}

bool carry_round(Turn *turn) {
    const State *state = turn->state;

    return !blank(state->round.built_on) &&
           act(turn, "unpushed", (Order){.kind = ACTION_CARRY, .base = state->round.base},
               textf("Carrying the finished work onto %s.", short_sha(state->head)));
}

void take_carry(Turn *turn, const Done *done) {
    State *state = turn->state;

    if (blank(done->commit)) {
        state->round = (Round){0};
        state->unsent.count = 0;
        look_again(turn, "clashed",
                   textf("The finished work clashes with %s.", short_sha(state->head)));
        return;
    }
    state->round.commit = done->commit;
    state->round.built_on = NULL;
    look_again(turn, "carried",
               textf("Carried the finished work onto %s.", short_sha(state->head)));
}
