/* Makes ship's commits, and the bundles in which they travel to whichever runner pushes them. */
#ifndef SHIP_GIT_COMMIT_H
#define SHIP_GIT_COMMIT_H

#include "git/repository.h"

/*
 * Commits a tree on the action's `head`, and on its `base` too for a merge, and adds `commit` and
 * `bundle` to the result. It refuses a commit that holds a secret or is too large.
 */
bool commit_into(json_t *result, Repository *repository, const char *tree, bool is_merge);

/* Brings a bundle's objects into the repository, fetching the commits that it builds on. */
bool commit_unbundle(Repository *repository, const char *base64);

#endif
