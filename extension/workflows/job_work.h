/* What a job does with the code. */
#ifndef SHIP_WORKFLOWS_JOB_WORK_H
#define SHIP_WORKFLOWS_JOB_WORK_H

#include "workflows/node.h"

/* `commands_left` bounds the reading of scripts, over all of a workflow's jobs. */
bool job_tests(const Node *job, const Node *workflow, int *commands_left);
/* Whether it checks out the pull request's head by name, or has a called workflow do so. */
bool job_asks_for_head(const Node *job);

#endif
