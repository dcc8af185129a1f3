/* The runners that are connected. */
#ifndef SHIP_STORE_RUNNERS_H
#define SHIP_STORE_RUNNERS_H

#include "store/sql.h"

typedef struct Runner {
    int64 id;
    const pg_uuid_t *only;
    bool signs, notifies;
} Runner;

int64 runner_add(Jsonb *info);
bool runner_find(int64 id, Runner *runner);

/* Shortens the leases of runners whose connection has closed. False if none has just done so. */
bool reap_runners(TimestampTz lease_until);

#endif
