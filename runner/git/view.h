/*
 * The .git that a sandbox sees. It may be written, as in any clone, because it is a copy that the
 * runner never reads again: edits are read from the files alone.
 */
#ifndef SHIP_GIT_VIEW_H
#define SHIP_GIT_VIEW_H

#include "git/merge.h"

/* Call it after checkout_tree and before any sandbox. `merge` has no tree if there was none. */
bool view_lay_out(Repository *repository, const Merge *merge, const char *folder);

/* bwrap's options, to follow those that mount /repo, and the scratch folder's `ship` as /ship. */
void view_add_mounts(const Repository *repository, GStrvBuilder *builder);

/* Tells an agent of the conflicts, and of what the checkout lacks. */
void view_describe(const Repository *repository, const Merge *merge, GString *prompt);

#endif
