#include "log/steps.h"

#include "log/scan.h"

/*
 * Returns the end of the header that starts at `line`, or `line` if none does. A script may open
 * a group called "Run ..." too, but only the runner's is empty or lists inputs.
 */
static Line *actions_header_end(Line *line, const Line *end) {
    bool has_inputs = false;

    if (!line_is(line, MARK_RUN))
        return line;
    for (Line *at = line + 1; at < end && !line_is(at, MARK_RUN | MARK_FLAGGED); at++) {
        if (line_is(at, MARK_ENDGROUP))
            return has_inputs || at == line + 1 ? at + 1 : line;
        has_inputs |= line_is(at, MARK_INPUTS);
    }
    return line;
}

static inline Line *header_end(const Steps *steps, Line *line) {
    if (steps->on_actions)
        return actions_header_end(line, steps->end);
    if (line->role == ROLE_OPENS || line->role == ROLE_PREPARES)
        return line + 1;
    /* Without a verdict, the last command may only have printed what an earlier one left. */
    if (line->role == ROLE_TIMER && steps->any_flagged && line + 1 < steps->end &&
        starts(line[1].text, line[1].text + line[1].length, "$ "))
        return line + 2;
    return line;
}

static bool tidies(const Steps *steps, const Line *line) {
    return line_is(line, MARK_CLEANUP) || (!steps->on_actions && line->role == ROLE_TIDIES);
}

/* On GitHub Actions, another system's framing is only something that a step printed. */
Steps steps_of(Lines log) {
    Steps steps = {.next = log.begin, .end = log.end};
    uint32_t marks = 0;
    bool has_verdict = false;

    for (const Line *line = log.begin; line < log.end; line++) {
        marks |= line->marks;
        has_verdict |= line->role == ROLE_FAILED;
    }
    steps.on_actions = (marks & (MARK_RUN | MARK_FLAGGED)) != 0;
    steps.any_flagged = steps.on_actions ? (marks & MARK_FLAGGED) != 0 : has_verdict;
    return steps;
}

bool steps_next(Steps *steps, Step *step) {
    Line *first = steps->next;
    Line *last_flagged = NULL;
    uint32_t marks = 0;
    bool closed = false;
    Line *at;

    if (first == steps->end)
        return false;
    step->header = (Lines){first, header_end(steps, first)};
    for (at = step->header.end; at < steps->end && !closed; at++) {
        if (at > first && (tidies(steps, at) || header_end(steps, at) != at))
            break;
        closed = !steps->on_actions && at->role >= ROLE_PREPARED;
        if (line_is(at, MARK_FLAGGED) || (closed && at->role == ROLE_FAILED))
            last_flagged = at;
        marks |= at->marks;
    }
    step->end = steps->next = at;
    step->output = (Lines){step->header.end, at};
    if (last_flagged && line_is(last_flagged, MARK_EXIT))
        step->output.end = last_flagged + 1;
    step->ran_tests = (marks & MARK_TEST_TALLY) != 0;
    step->failed = steps->any_flagged
                       ? last_flagged != NULL
                       : !tidies(steps, first) && (at == steps->end || tidies(steps, at));
    return true;
}
