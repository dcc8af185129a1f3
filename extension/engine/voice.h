/* What ship writes in its own name: branches, commit messages, descriptions and replies. */
#ifndef SHIP_ENGINE_VOICE_H
#define SHIP_ENGINE_VOICE_H

#include "store/sessions.h"

#define POST_BYTES 16000

Text branch_of(const Session *session);
Text merge_message(const Session *session);
/* For the edits of the session's round. */
Text commit_message(const Session *session);
bool signs_off(const Session *session);
Text pull_request_title(const Session *session);
Text pull_request_body(const Session *session);
/* What a repair mends, and the commits that broke it. Empty for any other session. */
Text repair_causes(const State *state);

/* The recent commit messages and the pull request template, as the runner read them. */
Json repository_history(const Session *session);

/* All of the text, as a block that must stand on lines of its own. */
Text code_block(Text language, Text text);

/* What a builder's result says to one thread. */
Text reply_in(Json result, const Answer *answer);
Text reply_body(const Session *session, const Answer *answer, size_t max_bytes);

#endif
