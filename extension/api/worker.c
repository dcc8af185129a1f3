/* SQL's view of the background worker. */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "api/call.h"
#include "worker/registry.h"
#include "worker/wake.h"

ENTRY_POINT(ship_wake_worker) {
    worker_tick_by(PG_GETARG_TIMESTAMPTZ(0));
    PG_RETURN_VOID();
}

ENTRY_POINT(ship_worker_state) {
    static const char *const names[] = {
        [WORKER_RUNNING] = "running",
        [WORKER_STARTING] = "starting",
        [WORKER_STARVED] = "no-slot",
        [WORKER_NOT_PRELOADED] = "not-preloaded",
    };

    PG_RETURN_TEXT_P(cstring_to_text(names[registry_state(MyDatabaseId)]));
}
