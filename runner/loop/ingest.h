/* Hands webhooks to the database, and claims what they make due in the same transaction. */
#ifndef SHIP_LOOP_INGEST_H
#define SHIP_LOOP_INGEST_H

#include "loop/held.h"

/* How many sessions it woke, to be freed, or NULL after filling in the error. For any thread. */
char *ingest_webhook(const char *event, const char *delivery, const char *payload, DbError *error);

/* For the loop. Outside these two calls a webhook claims nothing. */
void ingest_start_claiming(Holdings *holdings, int probe_slots, int wake_fd);
void ingest_stop_claiming(void);

#endif
