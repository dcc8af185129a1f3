/* How much each line helps to explain the failure. */
#ifndef SHIP_LOG_RANK_H
#define SHIP_LOG_RANK_H

#include "log/steps.h"

#define SCORE_MAX 255
/* Progress and passing tests, which are not worth an agent's attention even when there is room. */
#define SCORE_NOISE 8

/* Scores every line, for the excerpt or, if the log is `unfinished`, for the cutter. */
void rank_lines(Lines log, bool unfinished);

#endif
