/* Finds what a change does to the things that check the code. */
#ifndef SHIP_GUARD_DIFF_GUARD_H
#define SHIP_GUARD_DIFF_GUARD_H

#include "policy/values.h"

typedef struct DiffReview {
    /*
     * The paths of existing tests, fixtures and snapshots that it changes, deletes or renames, of
     * CI, build or tool settings that it adds, changes or deletes, and of source files whose own
     * tests it changes or that gain a suppression. No request takes a path off this list.
     */
    Texts guarded;
    Text suspicion; /* blank, or why it must not be pushed unasked: names files and what was done */
} DiffReview;

/* `diff` is git's. `requests` is what people with write access asked for, oldest first. */
DiffReview review_diff(Text diff, Text requests);

#endif
