/* The steps of a job, as its log shows them. */
#ifndef SHIP_LOG_STEPS_H
#define SHIP_LOG_STEPS_H

#include "log/line.h"

typedef struct Lines {
    Line *begin;
    Line *end;
} Lines;

typedef struct Step {
    /* The runner's echo of the command and its inputs. May be empty. */
    Lines header;
    /* What the step printed, up to its exit code if it failed. */
    Lines output;
    Line *end;
    /* The CI system says so, or says so of no step and this is the last that did any work. */
    bool failed;
    bool ran_tests;
} Step;

typedef struct Steps {
    Line *next;
    Line *end;
    bool on_actions;
    bool any_flagged;
} Steps;

Steps steps_of(Lines log);
bool steps_next(Steps *steps, Step *step);

static inline bool names_failed_test(const Step *step, const Line *line) {
    return line_is(line, step->ran_tests ? MARK_TEST | MARK_BULLET : MARK_TEST);
}

/* A compiler's or linter's message about a place in the project's code. */
static inline bool is_diagnostic(const Line *line) {
    return !line_is(line, MARK_WARNING | MARK_FRAME | MARK_FOREIGN) &&
           (line_is(line, MARK_LOCATED) ||
            (line_is(line, MARK_PLACE) && line_is(line, MARK_ERROR)));
}

#endif
