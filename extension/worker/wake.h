/* How a backend tells its database's worker that something will fall due. */
#ifndef SHIP_WORKER_WAKE_H
#define SHIP_WORKER_WAKE_H

#include "datatype/timestamp.h"

/* Raises an error that says what to set unless the library was preloaded. */
void worker_require_preload(void);

/* When this transaction commits, makes sure that a worker runs here and ticks by `when`. */
void worker_tick_by(TimestampTz when);

/* Makes the worker tick as soon as this backend, a runner's, is gone. */
void worker_watch_backend(void);

/* Called once, from _PG_init. */
void worker_install(void);

#endif
