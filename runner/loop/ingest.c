#include "loop/ingest.h"

#include <sys/eventfd.h>

#include "log.h"
#include "loop/calls.h"

#define QUERY_CANCELED "57014"

/* One webhook at a time claims. In a burst the others only ingest, and the loop claims for them. */
static struct {
    GMutex lock;
    Holdings *holdings;
    int probe_slots;
    int wake_fd;
    PGconn *connection;
} claimer;

void ingest_start_claiming(Holdings *holdings, int probe_slots, int wake_fd) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&claimer.lock);
    claimer.holdings = holdings;
    claimer.probe_slots = probe_slots;
    claimer.wake_fd = wake_fd;
}

void ingest_stop_claiming(void) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&claimer.lock);
    claimer.holdings = NULL;
    g_clear_pointer(&claimer.connection, PQfinish);
}

static char *ingest_and_claim(const char *const *webhook, DbError *error) {
    int slots = MAX(claimer.probe_slots - holdings_probes(claimer.holdings), 0);
    char *woke = NULL;
    if (!claimer.connection)
        claimer.connection = calls_connect_for_webhooks(error);
    if (claimer.connection)
        woke = calls_ingest_and_claim(claimer.connection, webhook, claimer.holdings, slots, error);
    if (!woke) {
        log_debug(NULL, "cannot claim with a webhook: %s", error->message);
        g_clear_pointer(&claimer.connection, PQfinish);
    }
    /* The loop has new leases to renew. */
    eventfd_write(claimer.wake_fd, 1);
    return woke;
}

char *ingest_webhook(const char *event, const char *delivery, const char *payload, DbError *error) {
    const char *webhook[] = {event, delivery, payload};
    char *woke = NULL;
    *error = (DbError){0};
    if (g_mutex_trylock(&claimer.lock)) {
        woke = claimer.holdings ? ingest_and_claim(webhook, error) : NULL;
        g_mutex_unlock(&claimer.lock);
    }
    if (woke || g_str_equal(error->sqlstate, QUERY_CANCELED))
        return woke;
    /* A failed claim must not cost the webhook. If this is a repeat, its id makes it harmless. */
    return db_value(error, CALL_INGEST, G_N_ELEMENTS(webhook), webhook);
}
