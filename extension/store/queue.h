/* The queue of due actions: runners, leases, wake-ups and timers. */
#ifndef SHIP_STORE_QUEUE_H
#define SHIP_STORE_QUEUE_H

#include "store/sql.h"

/* An action can be claimed this long before it is due, so that its lease is on disk by then. */
#define CLAIM_LEAD (10 * INT64CONST(1000))

typedef struct Runner {
    int64 id;
    const pg_uuid_t *only;
    bool signs;
} Runner;

int64 runner_add(Jsonb *info);
bool runner_find(int64 id, Runner *runner);

typedef struct Lease {
    Runner runner;
    TimestampTz now, until;
    Millis quiet_gap;
} Lease;

/* Rows of id, lease, session, kind, owner, repo, args, heavy, and due_at if it is early. */
Rows claim_actions(const Lease *lease, bool heavy, int slots);
Rows claim_tasks(const Runner *runner, int slots);

/* These take and return uuid[]. */
Datum renew_leases(int64 runner, Datum ids, Datum leases, TimestampTz until);
Datum with_task_sessions(Datum ids);
bool report_task(const pg_uuid_t *id, const pg_uuid_t *lease, Jsonb *report);

/* Returns how many of `ids` are live; *due is when the first that it moved is due, or 0. */
int mark_due(Datum ids, TimestampTz now, TimestampTz *due);

/* Shortens the leases of runners whose connection has closed. Returns those runners. */
Datum reap_runners(TimestampTz lease_until);
Datum sessions_past_time(TimestampTz now, int most);

typedef struct Outlook {
    bool work_is_due, runner_is_up;
    TimestampTz backlog_since; /* when the oldest unclaimed quick action fell due, or 0 */
    TimestampTz next;          /* 0 if nothing is pending */
} Outlook;

Outlook queue_outlook(TimestampTz now, Datum gone_runners);

#endif
