#include "postgres.h"

#include "engine/chores.h"
#include "engine/settings.h"
#include "engine/step.h"
#include "facts/fault.h"
#include "store/fleet.h"

#define LONGEST_RETRY (5 * MINUTE)
#define LOCKED_RETRY (100 * INT64CONST(1000))

typedef struct Outcome {
    const Work *chore;
    Json result;
} Outcome;

void put_off_chore(const Work *chore, TimestampTz until) {
    chore_release(chore, until, NULL);
    announce_work(until);
}

static void end(const Work *chore, TimestampTz again) {
    TimestampTz due = chore_end(chore, again);

    if (due != 0)
        announce_work(due);
}

static void fail(Work *chore, Fault fault) {
    bool counts = fault.kind != FAULT_RELEASED && fault.kind != FAULT_RATE_LIMIT;
    bool refused = counts && fault.kind != FAULT_OUTAGE && fault.kind != FAULT_LOGIN;
    Millis wait =
        greatest(fault.wait, doubled(settings.retry_delay, chore->failures, LONGEST_RETRY));
    TimestampTz due =
        TimestampTzPlusMilliseconds(GetCurrentTimestamp(), fault.kind == FAULT_RELEASED ? 0 : wait);

    chore->failures += counts;
    if (DatumGetBool(only_value(SQL(
            "SELECT ship_internal.give_up_chore(c, $2::int, $3, $4) FROM ship_internal.chores c WHERE id = $1",
            as_uuid(chore->id), as_int(chore->failures), as_bool(refused), as_text(fault.detail)))))
        return;
    chore_release(chore, due, fault.detail);
    announce_work(due);
}

static void prepare(void *context) {
    Work *chore = context;
    Datum args = only_value(
        SQL("SELECT ship_internal.prepare_chore(c) FROM ship_internal.chores c WHERE id = $1",
            as_uuid(chore->id)));

    if (args == 0) {
        end(chore, 0);
        chore->args = NULL;
        return;
    }
    chore->args = DatumGetJsonbPCopy(args);
    SQL("UPDATE ship_internal.queue SET args = $2 WHERE id = $1 AND args <> $2", as_uuid(chore->id),
        as_jsonb(chore->args));
}

bool prepare_chore(Work *chore) {
    bool locked_out = false;
    Text problem = sql_try_locks(prepare, chore, &locked_out);

    if (locked_out)
        put_off_chore(chore, GetCurrentTimestamp() + LOCKED_RETRY);
    else if (problem != NULL)
        fail(chore, (Fault){.kind = FAULT_OTHER, .detail = problem});
    return problem == NULL && chore->args != NULL;
}

static void finish(void *context) {
    const Outcome *outcome = context;

    end(outcome->chore,
        DatumGetTimestampTz(only_value(SQL(
            "SELECT ship_internal.finish_chore(c, $2) FROM ship_internal.chores c WHERE id = $1",
            as_uuid(outcome->chore->id), as_jsonb(json_to_jsonb(outcome->result))))));
}

/* GitHub limits new content apart from all else. Comments can wait that out while sessions go on.
 */
static Text limited_scope(const Work *chore, Json error) {
    Text request = json_text(error, "request");
    bool quota_is_spent =
        json_is_number(json_get(error, "remaining")) && json_integer(error, "remaining") == 0;

    return is_post(chore->priority) && !blank(request) && strncmp(request, "GET ", 4) != 0 &&
                   !quota_is_spent
               ? "posts"
               : "github";
}

static void take_error(Work *chore, Json error) {
    TimestampTz now = GetCurrentTimestamp();
    Fault fault = read_fault(error, millis_of(now));

    if (fault.kind == FAULT_RATE_LIMIT && !blank(chore->owner))
        embargo_impose(limited_scope(chore, error), chore->owner,
                       TimestampTzPlusMilliseconds(now, fault.wait), REASON_GITHUB_LIMIT,
                       fault.detail);
    fail(chore, fault);
}

bool take_chore_report(const pg_uuid_t *id, const pg_uuid_t *lease, Json report) {
    Json result = json_get(report, "result");
    Text problem = NULL;
    Work chore;

    if (!chore_lock(id, lease, &chore))
        return false;
    if (json_is_object(result))
        problem = sql_try(finish, &(Outcome){&chore, result});
    else
        take_error(&chore, json_get(report, "error"));
    if (problem != NULL)
        fail(&chore, (Fault){.kind = FAULT_OTHER, .detail = problem});
    return true;
}
