#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "worker/registry.h"

/* After a restart every database is looked into, so a short wait for a slot is normal. */
#define STARVED_AFTER_MS 3000

typedef struct Entry {
    Oid database;
    int pid;
    Latch *latch;
    TimestampTz due;
    TimestampTz start_after;
    TimestampTz no_room_since;
    bool starved;
    bool must_leave;
    pg_atomic_uint32 runner_left; /* set without the lock */
} Entry;

typedef struct Shared {
    LWLock *lock;
    Latch *launcher;
} Shared;

static Shared *shared;
static HTAB *entries;
static Entry *mine;    /* in a worker */
static Entry *watched; /* in a runner's backend */

static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

static void request_memory(void) {
    if (next_request_hook)
        next_request_hook();
    RequestAddinShmemSpace(sizeof(Shared) + hash_estimate_size(REGISTRY_CAPACITY, sizeof(Entry)));
    RequestNamedLWLockTranche("ship", 1);
}

static void attach_memory(void) {
    HASHCTL layout = {.keysize = sizeof(Oid), .entrysize = sizeof(Entry)};
    bool found;

    if (next_startup_hook)
        next_startup_hook();
    LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
    shared = ShmemInitStruct("ship", sizeof(Shared), &found);
    if (!found)
        *shared = (Shared){.lock = &GetNamedLWLockTranche("ship")->lock};
    entries = ShmemInitHash("ship databases", REGISTRY_CAPACITY, REGISTRY_CAPACITY, &layout,
                            HASH_ELEM | HASH_BLOBS | HASH_FIXED_SIZE);
    LWLockRelease(AddinShmemInitLock);
}

void registry_install(void) {
    next_request_hook = shmem_request_hook;
    shmem_request_hook = request_memory;
    next_startup_hook = shmem_startup_hook;
    shmem_startup_hook = attach_memory;
}

static void lock(void) {
    LWLockAcquire(shared->lock, LW_EXCLUSIVE);
}

static void unlock(void) {
    LWLockRelease(shared->lock);
}

static void wake(Latch *latch) {
    if (latch)
        SetLatch(latch);
}

static Entry *find(Oid database) {
    return hash_search(entries, &database, HASH_FIND, NULL);
}

static Entry *find_or_add(Oid database) {
    bool found;
    Entry *entry = hash_search(entries, &database, HASH_ENTER_NULL, &found);

    if (entry && !found) {
        *entry = (Entry){.database = database, .due = NEVER};
        pg_atomic_init_u32(&entry->runner_left, 0);
        wake(shared->launcher);
    }
    return entry;
}

WorkerState registry_state(Oid database) {
    WorkerState state = WORKER_STARTING;

    if (!shared)
        return WORKER_NOT_PRELOADED;
    LWLockAcquire(shared->lock, LW_SHARED);
    const Entry *entry = find(database);
    if (entry && entry->pid)
        state = WORKER_RUNNING;
    else if (entry && entry->starved)
        state = WORKER_STARVED;
    unlock();
    return state;
}

bool registry_tick_by(Oid database, TimestampTz when) {
    Latch *sleeper = NULL;

    lock();
    Entry *entry = find_or_add(database);
    if (entry && when < entry->due) {
        entry->due = when;
        sleeper = entry->latch;
    }
    unlock();
    wake(sleeper);
    return entry != NULL;
}

int registry_restart_at(Oid database, TimestampTz when) {
    int pid = 0;

    lock();
    Entry *entry = find_or_add(database);
    if (entry) {
        pid = entry->pid;
        entry->must_leave = true;
        entry->start_after = when;
        wake(pid ? entry->latch : shared->launcher);
    }
    unlock();
    return pid;
}

/*
 * By now the backend is out of pg_stat_activity, and can take no lock. Should the entry have gone
 * to another database meanwhile, that one merely ticks early.
 */
static void announce_exit(int code, Datum unused) {
    if (!watched)
        return;
    pg_atomic_exchange_u32(&watched->runner_left, 1);
    wake(watched->latch);
}

void registry_tick_after_exit(Oid database) {
    static bool registered;

    if (!registered)
        on_proc_exit(announce_exit, 0);
    registered = true;
    lock();
    watched = find_or_add(database);
    unlock();
}

static void detach_launcher(int code, Datum unused) {
    lock();
    shared->launcher = NULL;
    unlock();
}

void registry_attach_launcher(void) {
    before_shmem_exit(detach_launcher, 0);
    lock();
    shared->launcher = &MyProc->procLatch;
    unlock();
}

List *registry_unserved(TimestampTz now, TimestampTz *next) {
    List *databases = NIL;
    HASH_SEQ_STATUS scan;
    const Entry *entry;

    lock();
    hash_seq_init(&scan, entries);
    while ((entry = hash_seq_search(&scan))) {
        if (entry->pid)
            continue;
        if (entry->start_after <= now)
            databases = lappend_oid(databases, entry->database);
        else
            *next = Min(*next, entry->start_after);
    }
    unlock();
    return databases;
}

void registry_launched(Oid database, TimestampTz retry_at) {
    lock();
    Entry *entry = find(database);
    if (entry) {
        entry->start_after = Max(entry->start_after, retry_at);
        entry->no_room_since = 0;
        entry->starved = false;
    }
    unlock();
}

bool registry_starved(Oid database, TimestampTz now) {
    bool news = false;

    lock();
    Entry *entry = find(database);
    if (entry && !entry->no_room_since)
        entry->no_room_since = now;
    else if (entry && !entry->starved)
        news = entry->starved =
            TimestampDifferenceExceeds(entry->no_room_since, now, STARVED_AFTER_MS);
    unlock();
    return news;
}

void registry_forget(Oid database) {
    lock();
    const Entry *entry = find(database);
    if (entry && !entry->pid)
        hash_search(entries, &database, HASH_REMOVE, NULL);
    unlock();
}

static void detach(int code, Datum unused) {
    if (!mine)
        return;
    LWLockReleaseAll();
    lock();
    mine->pid = 0;
    mine->latch = NULL;
    wake(shared->launcher);
    unlock();
}

bool registry_attach(Oid database) {
    before_shmem_exit(detach, 0);
    lock();
    Entry *entry = find(database);
    if (entry && !entry->pid) {
        mine = entry;
        mine->pid = MyProcPid;
        mine->latch = &MyProc->procLatch;
        mine->due = 0;
        mine->must_leave = false;
    }
    unlock();
    return mine != NULL;
}

bool registry_must_leave(void) {
    lock();
    bool must_leave = mine->must_leave;
    unlock();
    return must_leave;
}

TimestampTz registry_due(void) {
    lock();
    TimestampTz due = pg_atomic_read_u32(&mine->runner_left) ? 0 : mine->due;
    unlock();
    return due;
}

void registry_begin_tick(void) {
    lock();
    mine->due = NEVER;
    pg_atomic_exchange_u32(&mine->runner_left, 0);
    unlock();
}

bool registry_retire(void) {
    lock();
    if (mine->due == NEVER) {
        hash_search(entries, &mine->database, HASH_REMOVE, NULL);
        mine = NULL;
    }
    unlock();
    return mine == NULL;
}
