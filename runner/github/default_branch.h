/* The default branch's newest commit and its checks. */
#ifndef SHIP_GITHUB_DEFAULT_BRANCH_H
#define SHIP_GITHUB_DEFAULT_BRANCH_H

#include "action.h"

json_t *inspect_default_branch(Action *action, const json_t *argument);

#endif
