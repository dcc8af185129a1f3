#include "log/steps.h"

/*
 * Returns the end of the header that starts at `line`, or `line` if none does. A script may open
 * a group called "Run ..." too, but only the runner's is empty or lists inputs.
 */
static Line *header_end(Line *line, const Line *end) {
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

Steps steps_of(Lines log) {
    Steps steps = {.next = log.begin, .end = log.end};

    for (const Line *line = log.end; line > log.begin && !steps.any_flagged; line--)
        steps.any_flagged = line_is(line - 1, MARK_FLAGGED);
    return steps;
}

bool steps_next(Steps *steps, Step *step) {
    Line *first = steps->next;
    Line *last_flagged = NULL;
    uint32_t marks = 0;
    Line *at;

    if (first == steps->end)
        return false;
    step->header = (Lines){first, header_end(first, steps->end)};
    for (at = step->header.end; at < steps->end; at++) {
        if (at > first && (line_is(at, MARK_CLEANUP) || header_end(at, steps->end) != at))
            break;
        if (line_is(at, MARK_FLAGGED))
            last_flagged = at;
        marks |= at->marks;
    }
    step->end = steps->next = at;
    step->output = (Lines){step->header.end, at};
    if (last_flagged && line_is(last_flagged, MARK_EXIT))
        step->output.end = last_flagged + 1;
    step->ran_tests = (marks & MARK_TEST_TALLY) != 0;
    step->failed = steps->any_flagged ? last_flagged != NULL
                                      : !line_is(first, MARK_CLEANUP) &&
                                            (at == steps->end || line_is(at, MARK_CLEANUP));
    return true;
}
