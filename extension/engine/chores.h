/* A leased chore's way through the queue. What each kind means is in sql/install/31_chores.sql. */
#ifndef SHIP_ENGINE_CHORES_H
#define SHIP_ENGINE_CHORES_H

#include "facts/json.h"
#include "store/queue.h"

/* Gives it its arguments. False if it is not to run now, and then its lease is over. */
bool prepare_chore(Work *chore);
void put_off_chore(const Work *chore, TimestampTz until);

/* False if no chore has that lease. */
bool take_chore_report(const pg_uuid_t *id, const pg_uuid_t *lease, Json report);

#endif
