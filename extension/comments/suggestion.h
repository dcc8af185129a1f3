/* GitHub's suggested changes. */
#ifndef SHIP_COMMENTS_SUGGESTION_H
#define SHIP_COMMENTS_SUGGESTION_H

#include "policy/values.h"

/* The lines that a comment suggests, if it holds one suggestion and nothing else; or NULL. */
Text bare_suggestion(Text body);

#endif
