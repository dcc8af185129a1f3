/* Blames the code unless the end of the first failed step plainly blames something else. */
#include <string.h>
#include <strings.h>

#include "log/findings.h"

/* How far from a step's end evidence counts, in lines other than stack frames. */
#define NEAR_LINES 30
/* Many scripts mention an unset secret and carry on, so that counts only as a last word. */
#define LAST_LINES 4

static bool is_outside_fault(const Line *line) {
    return line_is(line, MARK_INFRA | MARK_NETWORK | MARK_CONFIG);
}

/* A failed test is the code's, whatever it prints. So is what a compiler rejects. */
static bool shows_broken_code(const Step *step) {
    for (const Line *line = step->output.begin; line < step->output.end; line++) {
        if (names_failed_test(step, line))
            return true;
        if (line_is(line, MARK_ERROR) && line_is(line, MARK_LOCATED) && is_diagnostic(line) &&
            !is_outside_fault(line) && !line_is(line, MARK_FETCH))
            return true;
    }
    return false;
}

static uint32_t marks_around(const Step *step, const Line *line) {
    uint32_t marks = line->marks;

    for (int distance = 1; distance <= 2; distance++) {
        if (line - step->output.begin >= distance)
            marks |= line[-distance].marks;
        if (step->output.end - line > distance)
            marks |= line[distance].marks;
    }
    return marks;
}

static bool mentions(const Line *line, const char *const *phrases) {
    for (; *phrases; phrases++)
        for (size_t at = 0, length = strlen(*phrases); at + length <= line->length; at++)
            if (strncasecmp(line->text + at, *phrases, length) == 0)
                return true;
    return false;
}

static bool lacks_secret(const Line *line) {
    static const char *const absences[] = {
        "not set",  "not supplied", "not provided",     "not configured", "is required",
        "is empty", "is missing",   "missing required", "must be set",    "has expired",
        NULL};
    static const char *const secrets[] = {
        "_token",  "-token",  ": token",     "secret",      "credential",  "_password", "api key",
        "api_key", "api-key", "private key", "private_key", "private-key", NULL};

    return !line_is(line, MARK_BUG | MARK_FRAME | MARK_DETAIL | MARK_PASS) &&
           mentions(line, absences) && mentions(line, secrets);
}

static LogCause cause_in(const Step *step, const Line *line) {
    if (line_is(line, MARK_LOCAL | MARK_BUG))
        return LOG_CAUSE_CODE;
    if (line_is(line, MARK_INFRA))
        return LOG_CAUSE_INFRA;
    if (line_is(line, MARK_CONFIG))
        return LOG_CAUSE_CONFIG;
    if (line_is(line, MARK_NETWORK) &&
        (marks_around(step, line) & (MARK_FETCH | MARK_LOCAL)) == MARK_FETCH)
        return LOG_CAUSE_INFRA;
    return LOG_CAUSE_CODE;
}

static LogCause cause_at_end(const Step *step) {
    bool fetch_failed = false;
    bool other_error = false;
    int distance = 0;

    for (const Line *line = step->output.end;
         line-- > step->output.begin && distance < NEAR_LINES;) {
        LogCause cause = distance < LAST_LINES && !other_error && lacks_secret(line)
                             ? LOG_CAUSE_CONFIG
                             : cause_in(step, line);

        /* A warning counts only if the fetch that it warned of then failed. */
        if (cause != LOG_CAUSE_CODE && (!line_is(line, MARK_WARNING) || fetch_failed))
            return cause;
        if (line_is(line, MARK_BUG | MARK_PASS | MARK_TEST_TALLY))
            break;
        /* The step got on with its work, and then failed for a reason of its own. */
        if (line_is(line, MARK_PROGRESS) && other_error && !fetch_failed)
            break;
        if (line_is(line, MARK_ERROR) && !line_is(line, MARK_GENERIC)) {
            fetch_failed |= line_is(line, MARK_FETCH);
            other_error = true;
        }
        distance += !line_is(line, MARK_FRAME);
    }
    return LOG_CAUSE_CODE;
}

LogCause find_cause(Lines log) {
    Steps steps = steps_of(log);
    LogCause cause = LOG_CAUSE_CODE;
    bool first = true;

    for (Step step; steps_next(&steps, &step);) {
        if (!step.failed)
            continue;
        if (shows_broken_code(&step))
            return LOG_CAUSE_CODE;
        if (first)
            cause = cause_at_end(&step);
        first = false;
    }
    return cause;
}
