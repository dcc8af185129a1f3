/* What sessions share: memories of failures, savings, gates and what is known of a repository. */
#ifndef SHIP_STORE_FLEET_H
#define SHIP_STORE_FLEET_H

#include "store/sessions.h"

void memories_recall(const Session *session, Facts *facts);
void lesson_save(const Session *session, const Lesson *lesson, Millis lasts);
void savings_save(const Session *session, const Decision *decision);

typedef struct ClosedGate {
    Text subject;
    TimestampTz until;
    Reason reason;
    Text detail;
} ClosedGate;

typedef MANY(ClosedGate) ClosedGates;

ClosedGates gates_closed(TimestampTz now);
void gate_close(ClosedGate gate);
void github_gate_close(Text owner, TimestampTz until, Text detail);

void repo_save(const Session *session, int64 github_id);
void repo_doubt_webhooks(const Session *session);
int polled_session_count(void);

#endif
