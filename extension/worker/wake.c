#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "worker/commands.h"
#include "worker/launcher.h"
#include "worker/registry.h"
#include "worker/wake.h"

static bool preloaded;
static TimestampTz pending = NEVER;

void worker_require_preload(void) {
    if (!preloaded)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("ship must be loaded when the server starts"),
                errdetail("Its background worker keeps the deadlines and wakes the runners."),
                errhint("Add ship to shared_preload_libraries in postgresql.conf, and restart "
                        "the server."));
}

static void warn_once_if_starved(void) {
    static bool warned;

    if (warned || registry_state(MyDatabaseId) != WORKER_STARVED)
        return;
    warned = true;
    ereport(WARNING, errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
            errmsg("ship has no worker in this database, so its timers and deadlines do not fire"),
            errhint("Raise max_worker_processes, and restart the server."));
}

void worker_tick_by(TimestampTz when) {
    worker_require_preload();
    if (pending == NEVER)
        warn_once_if_starved();
    pending = Min(pending, Max(when, 0));
}

void worker_watch_backend(void) {
    worker_require_preload();
    registry_tick_after_exit(MyDatabaseId);
}

/* At XACT_EVENT_COMMIT the transaction's rows are visible, so the tick cannot miss them. */
static void publish_pending(XactEvent event, void *unused) {
    if (event == XACT_EVENT_COMMIT && pending != NEVER)
        registry_tick_by(MyDatabaseId, pending);
    if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
        pending = NEVER;
}

void worker_install(void) {
    if (!process_shared_preload_libraries_in_progress)
        return;
    preloaded = true;
    registry_install();
    commands_install();
    RegisterXactCallback(publish_pending, NULL);
    if (!IsBinaryUpgrade)
        launcher_install();
}
