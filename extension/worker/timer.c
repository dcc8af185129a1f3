/* A database's worker: it ticks when something falls due, and prunes now and then. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/dbcommands.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/ipc.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "store/version.h"
#include "worker/process.h"
#include "worker/registry.h"
#include "worker/restore.h"

#define MILLISECOND INT64CONST(1000)

/* For what no commit announces: COMMIT PREPARED, or a row changed by hand. */
#define SAFETY_POLL USECS_PER_MINUTE
#define FIRST_PRUNE USECS_PER_MINUTE
#define PRUNE_INTERVAL USECS_PER_HOUR
#define PRUNE_BATCH_GAP (200 * MILLISECOND)
#define FIRST_BACKOFF (100 * MILLISECOND)
#define LONGEST_BACKOFF (30 * USECS_PER_SEC)
#define LONGEST_OVERDUE_PAUSE (100 * MILLISECOND)

typedef enum Outcome {
    CALL_VALUE,
    CALL_NULL,
    CALL_FAILED,
    CALL_NO_EXTENSION
} Outcome;

typedef struct Schedule {
    TimestampTz tick_at;
    TimestampTz prune_at;
    TimestampTz not_before; /* after an error, whoever asks */
    int64 backoff;
    int64 overdue_pause;
} Schedule;

PGDLLEXPORT void ship_worker_main(Datum database);

/* DROP EXTENSION takes this lock first, so it cannot deadlock with a tick over the tables. */
static bool lock_extension(void) {
    Oid extension = get_extension_oid("ship", true);

    if (!OidIsValid(extension))
        return false;
    LockDatabaseObject(ExtensionRelationId, extension, 0, AccessShareLock);
    return OidIsValid(get_extension_oid("ship", true));
}

/* log_line_prefix cannot name a worker's database. */
static void name_database(void *name) {
    errcontext("ship worker in database \"%s\"", (const char *)name);
}

static Outcome select_value(const char *query, Datum *value) {
    bool null;

    if (!lock_extension())
        return CALL_NO_EXTENSION;
    if (!schema_is_current(WARNING) || !restore_exclude())
        return CALL_NULL;
    SPI_connect();
    PushActiveSnapshot(GetTransactionSnapshot());
    if (SPI_execute(query, false, 1) != SPI_OK_SELECT || SPI_processed != 1)
        elog(ERROR, "no row came from: %s", query);
    *value = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &null);
    PopActiveSnapshot();
    SPI_finish();
    return null ? CALL_NULL : CALL_VALUE;
}

/* Runs the query in a transaction of its own. Its result must be of a type passed by value. */
static Outcome call(const char *query, Datum *value) {
    volatile Outcome outcome = CALL_FAILED;

    SetCurrentStatementStartTimestamp();
    pgstat_report_activity(STATE_RUNNING, query);
    PG_TRY();
    {
        StartTransactionCommand();
        Outcome selected = select_value(query, value);
        CommitTransactionCommand();
        outcome = selected;
    }
    PG_CATCH();
    {
        HOLD_INTERRUPTS();
        MemoryContextSwitchTo(TopMemoryContext);
        EmitErrorReport();
        AbortOutOfAnyTransaction();
        FlushErrorState();
        RESUME_INTERRUPTS();
    }
    PG_END_TRY();
    pgstat_report_activity(STATE_IDLE, NULL);
    return outcome;
}

static void back_off(Schedule *schedule) {
    schedule->backoff = Min(Max(2 * schedule->backoff, FIRST_BACKOFF), LONGEST_BACKOFF);
    schedule->tick_at = schedule->not_before = GetCurrentTimestamp() + schedule->backoff;
}

/* Work that stays overdue, as behind someone's row lock, must not make the worker spin. */
static void plan_next_tick(Schedule *schedule, TimestampTz began, TimestampTz wanted) {
    schedule->backoff = 0;
    if (wanted > began) {
        schedule->overdue_pause = 0;
        schedule->tick_at = Min(wanted, began + SAFETY_POLL);
        return;
    }
    schedule->tick_at = GetCurrentTimestamp() + schedule->overdue_pause;
    schedule->overdue_pause = Min(schedule->overdue_pause + MILLISECOND, LONGEST_OVERDUE_PAUSE);
}

static void tick(Schedule *schedule) {
    TimestampTz began = GetCurrentTimestamp();
    Datum next = 0;

    registry_begin_tick();
    switch (call("SELECT ship_internal.tick()", &next)) {
    case CALL_VALUE:
        plan_next_tick(schedule, began, DatumGetTimestampTz(next));
        break;
    case CALL_NULL:
        plan_next_tick(schedule, began, NEVER);
        break;
    case CALL_FAILED:
        back_off(schedule);
        break;
    case CALL_NO_EXTENSION:
        if (registry_retire())
            proc_exit(0);
        schedule->tick_at = began;
        break;
    }
}

static void prune(Schedule *schedule) {
    Datum more = 0;
    bool again = call("SELECT ship_internal.prune()", &more) == CALL_VALUE && DatumGetBool(more);

    schedule->prune_at = GetCurrentTimestamp() + (again ? PRUNE_BATCH_GAP : PRUNE_INTERVAL);
}

/* The worker is a superuser, so it does not take these from the database's owner. */
static void pin_settings(void) {
    SetConfigOption("search_path", "pg_catalog, pg_temp", PGC_SUSET, PGC_S_OVERRIDE);
    SetConfigOption("role", "none", PGC_SUSET, PGC_S_OVERRIDE);
    SetConfigOption("default_transaction_isolation", "read committed", PGC_SUSET, PGC_S_OVERRIDE);
}

void ship_worker_main(Datum database) {
    Schedule schedule = {.prune_at = GetCurrentTimestamp() + FIRST_PRUNE};
    static ErrorContextCallback context = {.callback = name_database};

    process_handle_signals();
    if (!registry_attach(DatumGetObjectId(database)))
        return;
    BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(database), InvalidOid, 0);
    pin_settings();
    StartTransactionCommand();
    context.arg = MemoryContextStrdup(TopMemoryContext, get_database_name(MyDatabaseId));
    CommitTransactionCommand();
    error_context_stack = &context;

    while (!registry_must_leave()) {
        TimestampTz now = GetCurrentTimestamp();
        TimestampTz asked = registry_due();
        TimestampTz tick_at = Max(Min(schedule.tick_at, asked), schedule.not_before);
        TimestampTz next = Min(tick_at, schedule.prune_at);

        if (tick_at <= now)
            tick(&schedule);
        else if (schedule.prune_at <= now)
            prune(&schedule);
        else /* Without these counts, autovacuum would never see the worker's writes. */
            pgstat_report_stat(next - now > USECS_PER_SEC);
        if (process_sleep(next))
            schedule.tick_at = 0;
    }
}
