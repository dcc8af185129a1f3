/*
 * Only a process connected to a database can see its extensions. So at start every database gets a
 * worker, and those that find no ship leave again.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_database.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "worker/launcher.h"
#include "worker/process.h"
#include "worker/registry.h"

#define RETRY_SECONDS 1

PGDLLEXPORT void ship_launcher_main(Datum unused);

void launcher_install(void) {
    BackgroundWorker launcher = process_describe("ship launcher", "ship_launcher_main");

    launcher.bgw_restart_time = RETRY_SECONDS;
    RegisterBackgroundWorker(&launcher);
}

static List *open_databases(void) {
    MemoryContext caller = CurrentMemoryContext;
    List *databases = NIL;
    HeapTuple tuple;

    StartTransactionCommand();
    Relation catalog = table_open(DatabaseRelationId, AccessShareLock);
    TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
    while ((tuple = heap_getnext(scan, ForwardScanDirection))) {
        Form_pg_database database = (Form_pg_database)GETSTRUCT(tuple);

        if (!database->datallowconn || database_is_invalid_form(database))
            continue;
        MemoryContext transaction = MemoryContextSwitchTo(caller);
        databases = lappend_oid(databases, database->oid);
        MemoryContextSwitchTo(transaction);
    }
    table_endscan(scan);
    table_close(catalog, AccessShareLock);
    CommitTransactionCommand();
    MemoryContextSwitchTo(caller);
    return databases;
}

static void want_every_database(void) {
    List *databases = open_databases();
    ListCell *cell;

    foreach (cell, databases)
        if (!registry_tick_by(lfirst_oid(cell), 0)) {
            ereport(WARNING, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                    errmsg("ship looks into only %d databases at start", REGISTRY_CAPACITY),
                    errdetail("The others get a worker when ship is next used in them."));
            return;
        }
}

static void launch(Oid database, TimestampTz now, TimestampTz retry_at) {
    BackgroundWorker worker = process_describe("ship worker", "ship_worker_main");

    worker.bgw_main_arg = ObjectIdGetDatum(database);
    worker.bgw_notify_pid = MyProcPid; /* its exit frees a slot for the next */
    if (RegisterDynamicBackgroundWorker(&worker, NULL))
        registry_launched(database, retry_at);
    else if (registry_starved(database, now))
        ereport(WARNING, errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
                errmsg("ship has no worker slot for the database with OID %u", database),
                errhint("Raise max_worker_processes, and restart the server."));
}

/* Returns when to look again. */
static TimestampTz launch_missing_workers(void) {
    TimestampTz now = GetCurrentTimestamp();
    TimestampTz retry_at = now + RETRY_SECONDS * USECS_PER_SEC;
    TimestampTz next = NEVER;
    List *unserved = registry_unserved(now, &next);
    ListCell *cell;

    if (unserved == NIL)
        return next;
    List *open = open_databases();
    foreach (cell, unserved) {
        if (list_member_oid(open, lfirst_oid(cell)))
            launch(lfirst_oid(cell), now, retry_at);
        else
            registry_forget(lfirst_oid(cell));
    }
    return Min(next, retry_at);
}

void ship_launcher_main(Datum unused) {
    MemoryContext pass =
        AllocSetContextCreate(TopMemoryContext, "ship launcher", ALLOCSET_SMALL_SIZES);

    process_handle_signals();
    BackgroundWorkerInitializeConnection(NULL, NULL, 0);
    MemoryContextSwitchTo(pass);
    registry_attach_launcher();
    want_every_database();
    for (;;) {
        MemoryContextReset(pass);
        process_sleep(launch_missing_workers());
    }
}
