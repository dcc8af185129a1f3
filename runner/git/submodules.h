/* Fetches submodules into the mirror, from GitHub's own host only. */
#ifndef SHIP_GIT_SUBMODULES_H
#define SHIP_GIT_SUBMODULES_H

#include "git/repository.h"

/*
 * `tree` with each submodule's files in its place. Those go into repository->submodules, and the
 * ones that cannot be had into repository->lacking.
 */
char *submodules_graft(Repository *repository, const char *tree);

/*
 * Of two commits of the base's submodule at `path`, the one that contains the other. If there is
 * none, either `why` or action->error says so.
 */
const char *submodules_newer(Repository *repository, const char *path, const char *one,
                             const char *other, const char **why);

#endif
