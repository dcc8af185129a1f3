/* The shared table of databases that have, or may need, a worker. */
#ifndef SHIP_WORKER_REGISTRY_H
#define SHIP_WORKER_REGISTRY_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#define REGISTRY_CAPACITY 4096
#define NEVER DT_NOEND

typedef enum WorkerState {
    WORKER_RUNNING,
    WORKER_STARTING,
    WORKER_STARVED, /* max_worker_processes leaves no room for it */
    WORKER_NOT_PRELOADED
} WorkerState;

void registry_install(void);
WorkerState registry_state(Oid database);

/* For backends. None of these raises an error, so they are safe after a commit. */

/* Makes sure that the database gets a worker, which ticks by `when`. False if the table is full. */
bool registry_tick_by(Oid database, TimestampTz when);
/* Replaces the worker by one that starts no sooner than `when`. Returns the old one's pid, or 0. */
int registry_restart_at(Oid database, TimestampTz when);
/* Makes the worker tick when this process has left shared memory. */
void registry_tick_after_exit(Oid database);

/* For the launcher. */

void registry_attach_launcher(void);
/* The databases whose worker should start now; lowers *next to when the next one should. */
List *registry_unserved(TimestampTz now, TimestampTz *next);
void registry_launched(Oid database, TimestampTz retry_at);
/* Notes that there was no room for the worker. True once, when that has lasted. */
bool registry_starved(Oid database, TimestampTz now);
void registry_forget(Oid database);

/* For a worker. */

/* False if the database has a worker already, or needs none. */
bool registry_attach(Oid database);
bool registry_must_leave(void);
TimestampTz registry_due(void);
/* Call before taking the tick's snapshot: whatever commits later makes the worker due again. */
void registry_begin_tick(void);
/* Gives the database up, unless it has become due since the tick began. */
bool registry_retire(void);

#endif
