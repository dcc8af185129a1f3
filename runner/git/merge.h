/* Merges without a work tree. */
#ifndef SHIP_GIT_MERGE_H
#define SHIP_GIT_MERGE_H

#include "git/repository.h"

typedef struct Merge {
    char *tree;       /* with conflict markers in it, if there are any */
    char **conflicts; /* paths */
    bool clean;
} Merge;

void merge_clear(Merge *merge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

/* Fetches the action's `head` and `base`, and names them HEAD and origin/`base_branch`. */
bool merge_fetch_sides(Repository *repository);

/* Merges those two. */
bool merge_base_in(Repository *repository, Merge *merge);

/* The conflicts that `tree` leaves as they were, or in which it leaves a marker. */
json_t *merge_unresolved(Repository *repository, const Merge *merge, const char *tree);

#endif
