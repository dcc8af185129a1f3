/* The repository that holds an action's `branch`. */
#ifndef SHIP_GIT_FORK_H
#define SHIP_GIT_FORK_H

#include "git/remote.h"

/* Whether the action is about a fork's pull request, whose code is a stranger's. */
bool is_from_fork(const Action *action);

/* The action's `fork`. NULL if it has none, or if that is not another repository's full name. */
Remote *fork_new(const Action *action);
void fork_free(Remote *fork);

#endif
