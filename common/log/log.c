#include "log/log.h"

#include <stdlib.h>

#include "log/findings.h"
#include "log/transcript.h"

const char *const log_cause_names[] = {"code", "infra", "config", NULL};

bool log_cutter_read(LogCutter *cutter, LogReading *reading) {
    Lines lines = log_cutter_lines(cutter);

    reading->cause = find_cause(lines);
    reading->command = *log_cutter_command(cutter);
    return find_signature(lines, reading) && find_excerpt(lines, reading);
}

bool log_read(const char *log, size_t length, LogReading *reading) {
    LogCutter *cutter = log_cutter_new();
    bool done;

    if (!cutter)
        return false;
    log_cutter_feed(cutter, log, length);
    done = log_cutter_read(cutter, reading);
    free(log_cutter_finish(cutter, &length));
    return done;
}
