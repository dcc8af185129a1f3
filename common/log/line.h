/* One line of a log, and what it says when read alone. */
#ifndef SHIP_LOG_LINE_H
#define SHIP_LOG_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINE_RAW_MAX 2048

typedef enum Mark {
    MARK_TEST = 1 << 0,       /* names a test that failed */
    MARK_BULLET = 1 << 1,     /* does so if a test runner wrote it: "1) ...", a cross */
    MARK_ERROR = 1 << 2,      /* states an error */
    MARK_TROUBLE = 1 << 3,    /* has a word that errors have */
    MARK_TALLY = 1 << 4,      /* counts failures */
    MARK_TEST_TALLY = 1 << 5, /* counts tests */
    MARK_PLACE = 1 << 6,      /* has a file and line */
    MARK_PATH = 1 << 7,       /* ends with a file's name */
    MARK_PASS = 1 << 8,       /* a test that did not fail */
    MARK_PROGRESS = 1 << 9,
    MARK_WARNING = 1 << 10,
    MARK_FRAME = 1 << 11,    /* of a stack trace */
    MARK_FOREIGN = 1 << 12,  /* in a dependency or a runtime */
    MARK_GENERIC = 1 << 13,  /* says that something failed, but not what */
    MARK_EXIT = 1 << 14,     /* gives an exit code */
    MARK_ADVICE = 1 << 15,   /* what a tool prints after every failure */
    MARK_INFRA = 1 << 16,    /* the network, the disk or the runner broke */
    MARK_NETWORK = 1 << 17,  /* a connection broke, which may be the program's own */
    MARK_FETCH = 1 << 18,    /* about getting something from elsewhere */
    MARK_LOCAL = 1 << 19,    /* about this machine's own address */
    MARK_CONFIG = 1 << 20,   /* a secret or a token's rights */
    MARK_BUG = 1 << 21,      /* an error that only code causes */
    MARK_RUN = 1 << 22,      /* ##[group]Run */
    MARK_INPUTS = 1 << 23,   /* shell:, with: or env: */
    MARK_ENDGROUP = 1 << 24, /* ##[endgroup] */
    MARK_CLEANUP = 1 << 25,  /* starts a step that tidies up */
    MARK_FLAGGED = 1 << 26,  /* ##[error] */
    MARK_DETAIL = 1 << 27,   /* what an assertion expected or got */
    MARK_LOCATED = 1 << 28,  /* starts with a file and line, as compilers' messages do */
    /* Cues from the phrases that the line's form has yet to confirm. */
    MARK_FAIL_WORD = 1 << 29,
    MARK_NUMBERED = 1 << 30
} Mark;

/* What a line of the CI system's own does. */
typedef enum Role {
    ROLE_NONE,
    ROLE_ASIDE,    /* nothing, so it is dropped */
    ROLE_TIMER,    /* starts a step, if a command's echo follows */
    ROLE_PREPARES, /* starts a step in which none of the project's code runs */
    ROLE_OPENS,
    ROLE_TIDIES,
    /* These end a step. */
    ROLE_PREPARED,
    ROLE_PASSED,
    ROLE_FAILED
} Role;

typedef struct Line {
    const char *text;
    uint16_t length;
    /* Where the message starts, after indentation and the labels that wrappers add. */
    uint16_t body;
    uint32_t marks;
    /* A hash of the letters alone: the same for lines that differ only in numbers. */
    uint32_t shape;
    uint8_t score;
    uint8_t role;
    bool red;
} Line;

static inline bool line_is(const Line *line, uint32_t any_of) {
    return (line->marks & any_of) != 0;
}

/*
 * Copies `raw` without timestamps, colour, control characters and invalid UTF-8, and returns the
 * length, which is no greater. Cleaning a clean line changes nothing.
 */
size_t line_clean(const char *raw, size_t length, char *clean);
/* Whether any of `raw` is shown in red. `pen_is_red` carries the colour from line to line. */
bool line_is_red(const char *raw, size_t length, bool *pen_is_red);
bool line_is_stamped(const char *raw, size_t length);

/* Takes a line of at least two bytes. */
Line line_read(const char *clean, size_t length);

#endif
