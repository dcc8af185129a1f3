#include "log/log.h"

#include <stdlib.h>

#include "log/findings.h"
#include "log/transcript.h"

const char *const log_cause_names[] = {"code", "infra", "config", NULL};

bool log_read(const char *log, size_t length, LogReading *reading) {
    LogCutter *cutter = log_cutter_new();
    Lines lines;
    bool done;

    if (!cutter)
        return false;
    log_cutter_feed(cutter, log, length);
    lines = log_cutter_lines(cutter);
    reading->cause = find_cause(lines);
    done = find_signature(lines, reading) && find_excerpt(lines, reading);
    free(log_cutter_finish(cutter, &length));
    return done;
}
