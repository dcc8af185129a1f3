/* A run that finished after its lease was lost. */
#ifndef SHIP_POLICY_LATE_RUN_H
#define SHIP_POLICY_LATE_RUN_H

#include "policy/state.h"

/* Whether its result is still what the session needs. `at_loss` is the state just before the loss.
 */
bool policy_wants_late_run(const State *state, const State *at_loss);

/* Takes back the loss, so that the run's report can follow. */
void policy_restore_run(State *state, const State *at_loss);

#endif
