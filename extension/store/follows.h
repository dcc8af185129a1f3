/* What a session of a followed pull request asks of its follow. */
#ifndef SHIP_STORE_FOLLOWS_H
#define SHIP_STORE_FOLLOWS_H

#include "store/sessions.h"

/* Before a session is inserted, so that it and the follow's own next one take turns. */
void follow_lock(const Session *session);
/* The new session takes over any follow, and the earlier one no longer speaks for the pull request.
 */
void session_succeed(const Session *session, const pg_uuid_t *earlier);

/* When to look at a waiting session although no webhook has come. */
TimestampTz follow_next_safety_look(void);

/* Has the branch watched for as long as the session works in the sandbox. */
void follow_watch_head(const Session *session);

/* The diffs of the last work that a push or an early end kept off the branch, oldest first. */
Texts follow_interrupted_work(const Session *session, int most);

#endif
