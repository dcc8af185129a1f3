/* What is still open in a merge: for ship to settle, for a person, or after an agent's edits. */
#ifndef SHIP_GIT_CONFLICTS_H
#define SHIP_GIT_CONFLICTS_H

#include "git/merge.h"

/*
 * Fast-forwards the submodules that can be, and marks the others as unresolvable. A Git LFS file
 * gets the head's version, as any binary file does, in place of a pointer with markers in it.
 */
bool conflicts_settle(Repository *repository, Merge *merge);

/* The paths that `tree` leaves open, as a set. */
GHashTable *conflicts_left(Repository *repository, const Merge *merge, const char *tree);

#endif
