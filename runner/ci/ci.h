/* A commit's checks, their logs and their re-runs, whichever system is behind them. */
#ifndef SHIP_CI_CI_H
#define SHIP_CI_CI_H

#include "action.h"

/* NULL, or what is wrong with the environment and the cure. */
const char *ci_setup(void);

/* The parts `ci` and `base_ci` of an inspection. */
json_t *inspect_ci(Action *action, const json_t *argument);
json_t *inspect_base_ci(Action *action, const json_t *argument);

json_t *perform_rerun(Action *action);

/* Streams a whole log into FOLDER/ID.log. `wanted` is an item of an agent's `logs`. */
bool ci_save_log(Action *action, const json_t *wanted, const char *folder);

#endif
