/* Blames the code unless the end of the first failed step plainly blames something else. */
#include <string.h>
#include <strings.h>

#include "log/findings.h"

/* How far from a step's end evidence counts, in lines other than stack frames and wrappers' words.
 */
#define NEAR_LINES 30
/* Many scripts mention an unset secret and carry on, so that counts only as a last word. */
#define LAST_LINES 4
#define LABEL_BYTES 8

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

/* A wrapper that says "npm ERR! Exit status 1" says as little in its other "npm ERR!" lines. */
static bool is_wrappers(const Line *line, const Line *wrapper) {
    return line_is(line, MARK_GENERIC | MARK_ADVICE) ||
           (wrapper && line->length > LABEL_BYTES && wrapper->length > LABEL_BYTES &&
            memcmp(line->text, wrapper->text, LABEL_BYTES) == 0 && *line->text != ' ');
}

static LogCause cause_at_end(const Step *step) {
    const Line *wrapper = NULL;
    bool fetch_failed = false;
    bool other_error = false;
    int distance = 0;

    for (const Line *line = step->output.end;
         line-- > step->output.begin && distance < NEAR_LINES;) {
        LogCause cause = distance < LAST_LINES && !other_error && lacks_secret(line)
                             ? LOG_CAUSE_CONFIG
                             : cause_in(step, line);
        bool in_trace = line_is(line, MARK_FRAME) ||
                        (line > step->output.begin && line_is(line - 1, MARK_FRAME) &&
                         line->body > line[-1].body);

        /* A warning counts only if the fetch that it warned of then failed. */
        if (cause != LOG_CAUSE_CODE && (!line_is(line, MARK_WARNING) || fetch_failed))
            return cause;
        if (line_is(line, MARK_BUG | MARK_PASS | MARK_TEST_TALLY))
            break;
        /* The step got on with its work, and then failed for a reason of its own. */
        if (line_is(line, MARK_PROGRESS) && other_error && !fetch_failed)
            break;
        if (line_is(line, MARK_GENERIC | MARK_ADVICE))
            wrapper = line;
        if (line_is(line, MARK_ERROR) && !line_is(line, MARK_GENERIC)) {
            fetch_failed |= line_is(line, MARK_FETCH);
            other_error |= !is_wrappers(line, wrapper);
        }
        distance += !in_trace && !is_wrappers(line, wrapper);
    }
    return LOG_CAUSE_CODE;
}

static bool ends_with_mention(const Step *step, const char *const *phrases) {
    for (const Line *line = step->output.end;
         line-- > step->output.begin && step->output.end - line <= NEAR_LINES;)
        if (mentions(line, phrases))
            return true;
    return false;
}

/* A package manager that could not get its index goes on, and then finds no package. */
static bool misses_package_after_outage(const Step *before, const Step *step) {
    static const char *const absences[] = {"unable to locate package",
                                           "has no installation candidate",
                                           "no matching distribution",
                                           "could not find gem",
                                           "could not find a valid gem",
                                           "unable to find a match",
                                           "unable to select packages",
                                           "no such package",
                                           NULL};
    Step both = {.output = {before->output.begin, step->output.end}};

    if (!ends_with_mention(step, absences))
        return false;
    for (const Line *line = both.output.begin; line < both.output.end; line++)
        if (line_is(line, MARK_FETCH) && cause_in(&both, line) == LOG_CAUSE_INFRA &&
            !mentions(line, (const char *const[]){"retry", "trying again", "ign:", NULL}))
            return true;
    return false;
}

/* Before any of the project's code runs, only a name or a setting of its can be wrong. */
static bool runner_broke(const Step *step) {
    static const char *const mistakes[] = {"not found",
                                           "unknown",
                                           "invalid",
                                           "not valid",
                                           "unable to resolve",
                                           "unable to find",
                                           "can't find",
                                           "not exist",
                                           "denied",
                                           "not allowed",
                                           "deprecated",
                                           "unauthorized",
                                           "failed to start",
                                           "failed to initialize",
                                           "no matching",
                                           "did not match",
                                           "not our ref",
                                           "couldn't find",
                                           "submodule",
                                           "docker build failed",
                                           "conflict",
                                           "process completed",
                                           "the command exited",
                                           NULL};
    const char *system_failure[] = {"job failed (system failure)", NULL};

    return (step->header.begin->role == ROLE_PREPARES || ends_with_mention(step, system_failure)) &&
           step->output.end > step->output.begin &&
           (line_is(step->output.end - 1, MARK_FLAGGED) ||
            step->output.end[-1].role == ROLE_FAILED) &&
           !ends_with_mention(step, mistakes);
}

static LogCause cause_of(const Step *before, const Step *step) {
    LogCause cause = cause_at_end(step);

    if (cause == LOG_CAUSE_CODE &&
        (runner_broke(step) || misses_package_after_outage(before, step)))
        return LOG_CAUSE_INFRA;
    return cause;
}

LogCause find_cause(Lines log) {
    Steps steps = steps_of(log);
    LogCause cause = LOG_CAUSE_CODE;
    Step before = {.output = log};
    bool first = true;

    for (Step step; steps_next(&steps, &step); before = step) {
        if (!step.failed)
            continue;
        if (shows_broken_code(&step))
            return LOG_CAUSE_CODE;
        if (first)
            cause = cause_of(&before, &step);
        first = false;
    }
    return cause;
}
