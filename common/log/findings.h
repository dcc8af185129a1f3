/* The three things that the reader works out from a log's lines. */
#ifndef SHIP_LOG_FINDINGS_H
#define SHIP_LOG_FINDINGS_H

#include "log/log.h"
#include "log/steps.h"

LogCause find_cause(Lines log);
/* These two return false when out of memory. find_signature also sets `specific` and `gist`. */
bool find_signature(Lines log, LogReading *reading);
bool find_excerpt(Lines log, LogReading *reading);

/* A hash of what would be the same in the line if the job were run again; 0 if nothing would. */
uint64_t fingerprint(const Line *line, bool names_test);
/* The same, if it were run in any other folder. */
uint64_t portable_fingerprint(const Line *line, bool names_test);

#endif
