/* What `ship serve` and `ship run` share: the loop's options, and stopping on a signal. */
#ifndef SHIP_CLI_WORK_H
#define SHIP_CLI_WORK_H

#include "loop/loop.h"

/* Reads the environment. NULL, or what is wrong with it. The caller releases options->info. */
const char *work_prepare(LoopOptions *options);

/* From now on SIGTERM, SIGINT and SIGHUP stop the loop. */
void work_catch_signals(void);
bool work_was_interrupted(void);

#endif
