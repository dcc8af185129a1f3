/* Merges without a work tree. */
#ifndef SHIP_GIT_MERGE_H
#define SHIP_GIT_MERGE_H

#include "git/repository.h"

enum {
    ANCESTOR,
    OURS,
    THEIRS
};

/* A path in conflict. An entry is "MODE ID STAGE\tPATH", or NULL if that side lacks the path. */
typedef struct Sides {
    const char *path;
    const char *entries[3];
    bool is_lfs;
    const char *unresolvable; /* why no edit of files can settle it, or NULL */
} Sides;

char *side_id(const Sides *sides, int side);

/* What git said about a conflict. `paths` is the first of `count` records. */
typedef struct Note {
    const char *kind;
    const char *text;
    const char *paths;
    int count;
} Note;

typedef struct Merge {
    char *tree;       /* with conflict markers in it, if there are any */
    char **conflicts; /* paths */
    bool clean;
    /* Set once an agent has had the conflicts. Only then is a file left as it is a choice. */
    bool was_shown;
    GArray *sides;
    GArray *notes;
    GString *output; /* which those two point into */
} Merge;

void merge_clear(Merge *merge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

bool merge_commits(Repository *repository, const char *ours, const char *theirs, Merge *merge);

/*
 * Gets the action's `head` and `base`, from its `bundle` if it has one and else from GitHub, and
 * names them HEAD and origin/`base_branch`.
 */
bool merge_fetch_sides(Repository *repository);

/* Merges those two. */
bool merge_base_in(Repository *repository, Merge *merge);

json_t *merge_conflicts(const Merge *merge);

/* The paths in which `tree` leaves open what the merge did. */
json_t *merge_unresolved(Repository *repository, const Merge *merge, const char *tree);

#endif
