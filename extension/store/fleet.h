/* What sessions share: memories of failures, savings, embargoes and what is known of a repository.
 */
#ifndef SHIP_STORE_FLEET_H
#define SHIP_STORE_FLEET_H

#include "store/sessions.h"

void memories_recall(const Session *session, Facts *facts);
void lesson_save(const Session *session, const Lesson *lesson, Millis lasts);
void savings_save(const Session *session, const Decision *decision);

typedef struct Embargo {
    Text subject; /* SCOPE:NAME */
    TimestampTz ends_at;
    Reason reason;
    Text detail;
} Embargo;

typedef MANY(Embargo) Embargoes;

Embargoes embargoes_at(TimestampTz now);
/* The scope is "github" or "posts" with an owner's name, or "agent" with a harness's. */
void embargo_impose(Text scope, Text name, TimestampTz ends_at, Reason reason, Text detail);

void repo_save(const Session *session, int64 github_id);
void repo_doubt_webhooks(const Session *session);
int polled_session_count(void);

#endif
