/* The protocol's calls, on the connection that the runner is registered with. */
#ifndef SHIP_LOOP_CALLS_H
#define SHIP_LOOP_CALLS_H

#include "loop/held.h"

#define CALL_INGEST "SELECT public.ship_ingest($1, $2, $3)"

/* Connects, registers and listens. NULL after filling in the error. */
PGconn *calls_connect(const LoopOptions *options, DbError *error);

/* Reports these, if any, and claims, in one round trip and one commit. Returns the claimed rows. */
PGresult *calls_report_and_claim(PGconn *connection, const GPtrArray *reports, int quick, int heavy,
                                 DbError *error);

bool calls_report(PGconn *connection, Held *held, DbError *error);

PGconn *calls_connect_for_webhooks(DbError *error);

/* Takes a webhook (its event, id and payload), and starts what is due, in one transaction. */
char *calls_ingest_and_claim(PGconn *connection, const char *const *webhook, Holdings *holdings,
                             int quick, DbError *error);

/* Returns the id of each one whose session another transaction holds. */
PGresult *calls_locked(PGconn *connection, const GPtrArray *held, DbError *error);

/* Returns a row for each lease that is lost. */
PGresult *calls_heartbeat(PGconn *connection, const GPtrArray *held, DbError *error);

/* A row for each rate limit in force: github:OWNER or posts:OWNER. */
PGresult *calls_embargoes(PGconn *connection, DbError *error);
bool calls_budget(PGconn *connection, const json_t *budgets, DbError *error);

#endif
