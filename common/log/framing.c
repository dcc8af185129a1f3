#include "log/framing.h"

#include "log/scan.h"

/* A verdict's ending is no longer than this. */
#define VERDICT_ENDING_MAX 64

/* Finds `" exited with N.` or `" failed and exited with N during STAGE.` at a line's end. */
static const char *travis_verdict(const char *at, const char *end) {
    const char *quote;

    if (at == end || end[-1] != '.')
        return NULL;
    at = end - at > VERDICT_ENDING_MAX ? end - VERDICT_ENDING_MAX : at;
    quote = memrchr(at, '"', end - at);
    return quote && (starts(quote, end, "\" exited with ") ||
                     starts(quote, end, "\" failed and exited with "))
               ? quote
               : NULL;
}

const char *travis_failure(const char *at, const char *end) {
    const char *quote = travis_verdict(at, end);

    return quote && !starts(quote, end, "\" exited with 0.") ? quote : NULL;
}

typedef struct Frame {
    const char *opening;
    size_t length;
    Role role;
    /* If not 0, these replace the line's marks. */
    uint32_t marks;
} Frame;

#define FRAME(opening, role, marks)                                                                \
    { opening, sizeof(opening) - 1, role, marks }
#define FIXED (MARK_GENERIC | MARK_EXIT)

/* The first that fits applies. */
static const Frame frames[] = {
    FRAME("Current runner version: ", ROLE_PREPARES, 0),
    /* Travis CI */
    FRAME("travis_time:start:", ROLE_TIMER, MARK_PROGRESS),
    FRAME("travis_fold:end:git.checkout", ROLE_PREPARED, MARK_PROGRESS),
    FRAME("travis_fold:end:cache.1", ROLE_PREPARED, MARK_PROGRESS),
    FRAME("travis_fold:end:before_install", ROLE_PREPARED, MARK_PROGRESS),
    FRAME("travis_fold:end:install", ROLE_PREPARED, MARK_PROGRESS),
    FRAME("travis_fold:end:before_script", ROLE_PREPARED, MARK_PROGRESS),
    FRAME("travis_fold:", ROLE_ASIDE, 0),
    FRAME("travis_time:", ROLE_ASIDE, 0),
    FRAME("No output has been received in the last", ROLE_FAILED, FIXED),
    FRAME("The job exceeded the maximum ", ROLE_FAILED, FIXED),
    FRAME("The log length has exceeded the limit", ROLE_FAILED, FIXED),
    /* Buildkite */
    FRAME("~~~ Preparing working directory", ROLE_PREPARES, MARK_PROGRESS),
    FRAME("~~~ Preparing plugins", ROLE_PREPARES, MARK_PROGRESS),
    FRAME("~~~ Running ", ROLE_OPENS, MARK_PROGRESS),
    FRAME("^^^ +++", ROLE_ASIDE, 0),
    FRAME("🚨 Error: The command ", ROLE_FAILED, FIXED),
    FRAME("🚨 Error: ", ROLE_FAILED, 0),
    /* CircleCI */
    FRAME("#!/bin/bash -eo pipefail", ROLE_OPENS, MARK_PROGRESS),
    FRAME("#!/bin/sh -eo pipefail", ROLE_OPENS, MARK_PROGRESS),
    FRAME("Exited with code ", ROLE_FAILED, FIXED),
    FRAME("Too long with no output", ROLE_FAILED, FIXED),
    /* GitLab and Jenkins give their verdicts only after tidying up. */
    FRAME("section_start:", ROLE_ASIDE, 0),
    FRAME("section_end:", ROLE_ASIDE, 0),
    FRAME("Executing \"step_script\" stage", ROLE_OPENS, MARK_PROGRESS),
    FRAME("Running after_script", ROLE_TIDIES, MARK_PROGRESS),
    FRAME("Uploading artifacts for failed job", ROLE_TIDIES, MARK_PROGRESS),
    FRAME("Cleaning up project directory and file", ROLE_TIDIES, MARK_PROGRESS),
    FRAME("ERROR: Job failed (system failure)", ROLE_FAILED, 0),
    FRAME("[Pipeline] { (Declarative: Post Actions)", ROLE_TIDIES, MARK_PROGRESS),
    FRAME("[Pipeline] End of Pipeline", ROLE_NONE, MARK_GENERIC),
    FRAME("[Pipeline] sh", ROLE_TIMER, MARK_PROGRESS),
    FRAME("[Pipeline] ", ROLE_ASIDE, 0),
    FRAME("Finished: FAILURE", ROLE_NONE, FIXED),
};

/* A bit for each pair of bytes that a frame may open with, so that most lines cost one look-up. */
static uint8_t openings[1 << 13];

static unsigned pair_at(const char *text) {
    return (unsigned char)text[0] << 8 | (unsigned char)text[1];
}

void framing_prepare(void) {
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++)
        openings[pair_at(frames[i].opening) / 8] |= 1 << pair_at(frames[i].opening) % 8;
}

void framing_read(Line *line) {
    const char *end = line->text + line->length;
    unsigned pair = pair_at(line->text);

    if (end[-1] == '.' && travis_verdict(line->text, end)) {
        line->role = travis_failure(line->text, end) ? ROLE_FAILED : ROLE_PASSED;
        line->marks = FIXED;
        return;
    }
    if (!(openings[pair / 8] & 1 << pair % 8))
        return;
    for (const Frame *frame = frames; frame < frames + sizeof frames / sizeof *frames; frame++) {
        if (line->length >= frame->length &&
            memcmp(line->text, frame->opening, frame->length) == 0) {
            /* A one-word mark whose carriage return was lost has a message stuck to it. */
            if (!strchr(frame->opening, ' ') && memchr(line->text, ' ', line->length))
                return;
            line->role = frame->role;
            line->marks = frame->marks ? frame->marks : line->marks;
            return;
        }
    }
}
