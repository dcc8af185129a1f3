/* The names that GitHub gives to a job's check runs. */
#ifndef SHIP_WORKFLOWS_JOB_NAME_H
#define SHIP_WORKFLOWS_JOB_NAME_H

#include "workflows/node.h"

Text job_pattern(const Node *job);
/* Of two patterns that fit a name, the one with the higher figure is meant. */
int pattern_specificity(Text pattern);

#endif
