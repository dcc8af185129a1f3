/* The one queue of sessions' actions and chores: leases, wake-ups and timers. */
#ifndef SHIP_STORE_QUEUE_H
#define SHIP_STORE_QUEUE_H

#include "store/runners.h"

/* Work can be claimed this long before it is due, so that a timer's claim is over by then. */
#define CLAIM_LEAD (10 * INT64CONST(1000))

/* SQL knows these by number. */
typedef enum Priority {
    PRIORITY_COMMAND,
    PRIORITY_NOTICE,
    PRIORITY_POST, /* someone waits for it */
    PRIORITY_POLL,
    PRIORITY_PROGRESS,
    PRIORITY_ACTION,
    PRIORITY_AGENT, /* also the probe before one that had to queue */
    PRIORITY_COUNT
} Priority;

static inline bool is_chore(Priority priority) {
    return priority < PRIORITY_ACTION;
}

static inline bool is_post(Priority priority) {
    return priority == PRIORITY_POST || priority == PRIORITY_PROGRESS;
}

/* A leased row. */
typedef struct Work {
    const pg_uuid_t *id, *lease, *session;
    Text action, owner, repo;
    Jsonb *args;
    Priority priority;
    TimestampTz due_at;
    int failures;
} Work;

typedef MANY(Work) Works;

typedef struct Lease {
    Runner runner;
    TimestampTz now, until;
    Millis quiet_gap;
} Lease;

/* A priority with work due, and how many such chores the runner holds already. */
typedef struct Backlog {
    Priority priority;
    int running;
} Backlog;

typedef MANY(Backlog) Backlogs;

Backlogs backlogs_for(const Lease *lease);
Works lease_work(const Lease *lease, Priority priority, int slots);
void extend_agents_leases(TimestampTz until);
/* For a session's action that was not handed out after all. */
void lease_put_back(const Work *work, TimestampTz due);

/* These take and return uuid[]: the leases that are lost, and the sessions that the work is for. */
Datum renew_leases(int64 runner, Datum ids, Datum leases, TimestampTz until);
Datum sessions_of(Datum ids);

/* Locks a chore. False if that is not its lease. */
bool chore_lock(const pg_uuid_t *id, const pg_uuid_t *lease, Work *chore);
/* It goes, unless `again` is set or it was asked for meanwhile. Returns when it is due, or 0. */
TimestampTz chore_end(const Work *chore, TimestampTz again);
/* A NULL error leaves the last one. */
void chore_release(const Work *chore, TimestampTz due, Text error);

/* Returns how many of `ids` are live; *due is when the first that it moved is due, or 0. */
int mark_due(Datum ids, TimestampTz now, TimestampTz *due);

/* Frees lapsed chores. Returns the sessions whose lease or deadline is over, for the policy. */
Datum take_back_leases(TimestampTz now, int most);

typedef struct Outlook {
    bool work_is_due, runner_is_up;
    TimestampTz backlog_since; /* when the oldest unclaimed quick action fell due, or 0 */
    TimestampTz next;          /* 0 if nothing is pending */
} Outlook;

Outlook queue_outlook(TimestampTz now);

#endif
