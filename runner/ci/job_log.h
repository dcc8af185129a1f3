/* A CI job's log, which may be far larger than memory should be. */
#ifndef SHIP_CI_JOB_LOG_H
#define SHIP_CI_JOB_LOG_H

#include "ci/source.h"

typedef bool (*LogReader)(const CiCheck *check, const LogRequest *request);

/* The part that the log reader needs, as a base64 string. */
json_t *cut_log(LogReader read, const CiCheck *check, const char *job);

/* Whether the extension has this job's log already. */
bool log_is_known(const json_t *known_jobs, const json_t *id);

#endif
