/* What git and agent work need from the GitHub client. A failure sets action->error. */
#ifndef SHIP_GITHUB_ACCESS_H
#define SHIP_GITHUB_ACCESS_H

#include "action.h"

/* The token for the action's repository. Free it with g_free. */
char *github_token(Action *action);

/* Before a push: git's refusal would end the session, so a permission granted lately must count. */
void github_take_new_permissions(Action *action);

/* The repository's clone URL, without credentials. Free it with g_free. */
char *github_clone_url(Action *action);

#endif
