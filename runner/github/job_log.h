/* A CI job's log, which may be far larger than memory should be. */
#ifndef SHIP_GITHUB_JOB_LOG_H
#define SHIP_GITHUB_JOB_LOG_H

#include "action.h"

/* The part that the log reader needs, as a base64 string. */
json_t *github_cut_log(Action *action, json_int_t job);

#endif
