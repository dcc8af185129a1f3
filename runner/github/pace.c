#include "github/pace.h"

#include "db/db.h"
#include "json_text.h"
#include "log.h"
#include "setting.h"

static int write_gap_ms;

static GMutex lock;
static json_t *budgets;
static json_t *unshared;

const char *pace_setup(void) {
    budgets = json_object();
    unshared = json_object();
    return setting_integer("SHIP_WRITE_GAP_MS", 1000, 0, 60000, &write_gap_ms);
}

/* If the database is away, confirming the lease, which comes next, waits for it. */
bool pace_await_write(Action *action, const char *credential) {
    if (write_gap_ms == 0 || !*action->lease)
        return true;
    DbError error;
    g_autofree char *gap = g_strdup_printf("%d", write_gap_ms);
    g_autofree char *wait =
        db_value(&error, "SELECT public.ship_write_turn($1, $2)", DB_PARAMS(credential, gap));
    if (!wait)
        log_warn(action, "cannot take a turn to write: %s", error.message);
    return action_sleep(action, wait ? (int)g_ascii_strtoll(wait, NULL, 10) : write_gap_ms);
}

/* Replies overtake each other, and within one window the lowest figure is the latest. */
static bool is_news(const json_t *known, json_int_t remaining, json_int_t reset) {
    return reset != json_integer_at(known, "reset") ||
           remaining < json_integer_at(known, "remaining");
}

void pace_note_reply(const char *credential, const char *owner, const HttpReply *reply) {
    const char *resource = http_reply_header(reply, "x-ratelimit-resource");
    json_int_t remaining = http_reply_number(reply, "x-ratelimit-remaining");
    json_int_t limit = http_reply_number(reply, "x-ratelimit-limit");
    json_int_t reset = http_reply_number(reply, "x-ratelimit-reset");
    if (!*credential || !owner || !resource || remaining < 0 || limit < 0 || reset < 0)
        return;

    g_autofree char *key = g_strjoin(" ", credential, owner, resource, NULL);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!is_news(json_object_get(budgets, key), remaining, reset))
        return;
    json_auto_t *budget =
        json_pack("{s:s, s:s, s:s, s:I, s:I, s:I}", "credential", credential, "owner", owner,
                  "resource", resource, "remaining", remaining, "limit", limit, "reset", reset);
    json_object_set(budgets, key, budget);
    json_object_set(unshared, key, budget);
}

json_t *pace_take_budgets(void) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (json_object_size(unshared) == 0)
        return NULL;
    json_t *changed = json_array();
    const char *key;
    json_t *budget;
    json_object_foreach (unshared, key, budget)
        json_array_append(changed, budget);
    json_object_clear(unshared);
    return changed;
}
