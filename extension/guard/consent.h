/* Finds the changes to tests and CI that people plainly asked for. */
#ifndef SHIP_GUARD_CONSENT_H
#define SHIP_GUARD_CONSENT_H

#include "text/span.h"

#define CONSENT_MAX_REQUESTS 16
#define CONSENT_MAX_NAMES 8

typedef enum Weakening {
    WEAKENING_REMOVE_TESTS = 1,
    WEAKENING_REMOVE_ASSERTIONS = 2,
    WEAKENING_SKIP_TESTS = 4,
    WEAKENING_CI = 8,
    WEAKENING_SETTINGS = 16,
    WEAKENING_COVERAGE = 32,
    WEAKENING_SHIP = 64,
    WEAKENING_EDIT_CI = 128, /* any edit of a workflow, short of loosening it */
    WEAKENING_LOOSEN_ASSERTIONS = 256
} Weakening;

typedef struct Request {
    Span names[CONSENT_MAX_NAMES]; /* the files or tests that it is limited to */
    size_t name_count;
    unsigned weakenings;
    bool forbids;
} Request;

/* The newest requests, oldest first. */
typedef struct Consent {
    Request requests[CONSENT_MAX_REQUESTS];
    size_t count;
} Consent;

void consent_read(Span text, Consent *consent);
/* `subjects` are the path, the line and whatever else identifies the change. The last word counts.
 */
bool consent_covers(const Consent *consent, unsigned weakenings, const Span *subjects,
                    size_t count);

#endif
