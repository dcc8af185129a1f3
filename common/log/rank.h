/* How much each line helps to explain the failure. */
#ifndef SHIP_LOG_RANK_H
#define SHIP_LOG_RANK_H

#include "log/steps.h"

#define SCORE_MAX 255
/* Lines that score less are not worth an agent's attention even when there is room. */
#define SCORE_RELEVANT 24

/* Scores every line. In an `unfinished` log, the last step may yet turn out to have failed. */
void rank_lines(Lines log, bool unfinished);

#endif
