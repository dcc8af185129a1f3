/* Whom ship's commits come from, and how they are signed. */
#ifndef SHIP_GIT_AUTHOR_H
#define SHIP_GIT_AUTHOR_H

#include "action.h"

/* These strings are never freed. */
typedef struct Author {
    const char *name;
    const char *email;
} Author;

/* The credential's account, with its no-reply address. GitHub is asked only once. */
bool author_of_credential(Action *action, Author *author);

/* The same, unless the operator names another. */
bool author_of_commits(Action *action, Author *author);

/* The operator's key, or NULL. */
const char *author_signing_key(void);

/* An environment in which git commits as `author`, and can sign with that key. */
char **author_environment(const Author *author);

#endif
