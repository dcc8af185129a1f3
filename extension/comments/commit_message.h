/* Commit messages in a repository's own conventions, so that its linters accept ship's. */
#ifndef SHIP_COMMENTS_COMMIT_MESSAGE_H
#define SHIP_COMMENTS_COMMIT_MESSAGE_H

#include "policy/values.h"

/* What most of the recent messages do. */
typedef struct Conventions {
    bool has_types; /* as in "fix(parser): ..." */
    bool is_lower_case, signs_off;
    Text ticket; /* the newest one's opening, such as "ABC-12: ", if they open with a key */
} Conventions;

/* The messages are newest first. */
Conventions conventions_of(Texts messages);

/* Ship's own words, such as "Fix test", put into the conventions. `type` is "fix", say. */
Text conventional_message(Conventions conventions, Text type, Text subject);

/*
 * An agent's message, with what the conventions need added, and without trailers that speak for
 * people. NULL if it is blank, would keep CI from running, or is typed and has too long a subject.
 */
Text agents_message(Conventions conventions, Text type, Text message);

#endif
