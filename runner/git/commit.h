/* Makes ship's commits. */
#ifndef SHIP_GIT_COMMIT_H
#define SHIP_GIT_COMMIT_H

#include "git/author.h"
#include "git/repository.h"

/* A commit, less its first parent and its author. */
typedef struct Draft {
    const char *tree;
    const char *merged; /* the second parent, or NULL */
    const char *message;
    const char *date; /* in git's raw form, or NULL for now */
} Draft;

/* The message as it is committed: without secrets, and signed off if it is to be. */
char *commit_message(const Action *action, const char *text, const Author *author);

/* Returns the new commit's id. It is signed if the operator has given a key. */
char *commit_make(Repository *repository, const Draft *draft, const char *parent);

/*
 * Commits a tree on the action's `head`, and on its `base` too for a merge, and adds `commit` and
 * `bundle` to the result. It refuses a commit that holds a secret or is too large.
 */
bool commit_into(json_t *result, Repository *repository, const char *tree, bool is_merge);

#endif
