/* What the launcher and the workers do alike. */
#ifndef SHIP_WORKER_PROCESS_H
#define SHIP_WORKER_PROCESS_H

#include "datatype/timestamp.h"
#include "postmaster/bgworker.h"

/* `type` is what pg_stat_activity shows as backend_type. */
BackgroundWorker process_describe(const char *type, const char *function);

void process_handle_signals(void);

/* Sleeps until `when` at the latest; any wake-up ends it early. True if settings were reloaded. */
bool process_sleep(TimestampTz when);

#endif
