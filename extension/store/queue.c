#include "postgres.h"

#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "storage/procarray.h"

#include "store/queue.h"

/* A runner's connection holds the advisory lock (RUNNER_LOCK, id) for as long as it lives. */
#define RUNNER_LOCK "1936222576"

#define OLD_SNAPSHOT_AGE 5000 /* transactions */
#define LATE_COMMIT USECS_PER_SEC
#define FULL_LOOK_GAP (5 * USECS_PER_SEC)

static Row only_row(Rows rows) {
    Assert(rows.count == 1);
    return row_at(rows, 0);
}

static Datum only_value(Rows rows) {
    Row row = only_row(rows);

    return next_datum(&row);
}

int64 runner_add(Jsonb *info) {
    return DatumGetInt64(only_value(
        SQL("INSERT INTO ship_internal.runners"
            "       (name, version, only_session, webhooks, signs, notifies, backend_pid)"
            " VALUES (left(coalesce($1->>'name', ''), 200), $1->>'version', ($1->>'only')::uuid,"
            "         $1 @> '{\"webhooks\": true}', $1 @> '{\"signs\": true}',"
            "         $1 @> '{\"notifies\": true}', pg_backend_pid())"
            " RETURNING id, pg_advisory_lock(" RUNNER_LOCK ", id::int)",
            as_jsonb(info))));
}

bool runner_find(int64 id, Runner *runner) {
    Rows rows = SQL("SELECT only_session, signs FROM ship_internal.runners"
                    " WHERE id = $1 AND gone_at IS NULL",
                    as_int(id));
    Row row;

    if (rows.count == 0)
        return false;
    row = only_row(rows);
    runner->id = id;
    runner->only = next_uuid(&row);
    runner->signs = next_bool(&row);
    return true;
}

/*
 * An action that has waited a minute was decided on old facts, so a probe takes its place. Each
 * probe that an event asked for uses up some quiet time; three may come at once.
 */
#define IS_PROBE "(c.action = 'probe' OR c.decided_at < $1 - interval '1 min')"
#define CLAIM(which)                                                                                \
    "UPDATE public.ship_continuations c"                                                            \
    "   SET lease = gen_random_uuid(), claimed_at = $1, lease_until = $2, runner_id = $3,"          \
    "       runner_signs = $4, action = CASE WHEN " IS_PROBE " THEN 'probe' ELSE c.action END,"     \
    "       dirty = c.dirty AND NOT " IS_PROBE ","                                                  \
    "       quiet_until = CASE WHEN c.dirty"                                                        \
    "           THEN greatest(c.quiet_until, $1 - 3 * $5 * interval '1 ms') + $5 * interval '1 ms'" \
    "           ELSE c.quiet_until END"                                                             \
    "  FROM public.ship_intents i"                                                                  \
    " WHERE i.id = c.intent_id AND c.ctid = ANY (ARRAY("                                            \
    "       SELECT ctid FROM public.ship_continuations"                                             \
    "        WHERE lease IS NULL AND heavy = $6 AND wake_at <= $8 " which                           \
    "        LIMIT $7 FOR UPDATE SKIP LOCKED))"                                                     \
    " RETURNING c.intent_id, c.lease, c.intent_id, c.action, i.owner, i.repo,"                      \
    "       CASE WHEN c.action <> 'probe' THEN c.args"                                              \
    "            WHEN c.recheck_at > $8 AND c.probe_args ? 'watch'"                                 \
    "            THEN c.probe_args || '{\"unless_unchanged\": true}' ELSE c.probe_args END,"        \
    "       c.heavy, CASE WHEN c.wake_at > $1 THEN c.wake_at END"

#define CLAIM_ARGUMENTS                                                                            \
    as_time(lease->now), as_time(lease->until), as_int(lease->runner.id),                          \
        as_bool(lease->runner.signs), as_int(lease->quiet_gap), as_bool(heavy), as_int(slots),     \
        as_time(lease->now + CLAIM_LEAD)

static bool dead_rows_pile_up(void) {
    Relation queue =
        table_openrv(makeRangeVar("public", "ship_continuations", -1), AccessShareLock);
    TransactionId horizon = GetOldestNonRemovableTransactionId(queue);

    table_close(queue, NoLock);
    return (int32)(ReadNextTransactionId() - horizon) > OLD_SNAPSHOT_AGE;
}

/*
 * An old snapshot keeps the index entries of all past work in a claim's way. Then most claims start
 * near where the queue was last found empty, and what commits later than that waits for a full
 * look.
 */
static Rows claim_oldest(const Lease *lease, bool heavy, int slots) {
    static struct { TimestampTz emptied_at, full_look_at; } lanes[2];
    TimestampTz from = lanes[heavy].emptied_at - LATE_COMMIT;
    Rows rows;

    if (lease->now >= lanes[heavy].full_look_at) {
        from = DT_NOBEGIN;
    }
    rows = SQL(CLAIM("AND wake_at >= $9 ORDER BY wake_at"), CLAIM_ARGUMENTS, as_time(from));
    if (rows.count < slots)
        lanes[heavy].emptied_at = lease->now;
    if (from == DT_NOBEGIN && rows.count < slots && dead_rows_pile_up())
        lanes[heavy].full_look_at = lease->now + FULL_LOOK_GAP;
    return rows;
}

Rows claim_actions(const Lease *lease, bool heavy, int slots) {
    if (slots <= 0)
        return (Rows){0};
    if (lease->runner.only != NULL)
        return SQL(CLAIM("AND intent_id = $9"), CLAIM_ARGUMENTS, as_uuid(lease->runner.only));
    return claim_oldest(lease, heavy, slots);
}

Rows claim_tasks(const Runner *runner, int slots) {
    if (slots <= 0)
        return (Rows){0};
    return SQL("SELECT *, false, NULL::timestamptz FROM ship_internal.claim_tasks($1, $2::int)",
               as_int(runner->id), as_int(slots));
}

/* A locked row still holds its lease. The next heartbeat extends it, so nobody waits here. */
Datum renew_leases(int64 runner, Datum ids, Datum leases, TimestampTz until) {
    return only_value(
        SQL("WITH renewed AS ("
            "    UPDATE public.ship_continuations SET lease_until = $4, runner_id = $1"
            "     WHERE intent_id = ANY (ARRAY("
            "           SELECT intent_id FROM public.ship_continuations"
            "            WHERE intent_id = ANY ($2) AND lease = ANY ($3)"
            "              FOR UPDATE SKIP LOCKED)))"
            " SELECT ARRAY(SELECT unnest($3)"
            "              EXCEPT SELECT lease FROM public.ship_continuations"
            "                      WHERE intent_id = ANY ($2)"
            "              EXCEPT SELECT unnest(ship_internal.renew_tasks($1, $2, $3, $4)))",
            as_int(runner), as_datum(UUIDARRAYOID, ids), as_datum(UUIDARRAYOID, leases),
            as_time(until)));
}

Datum with_task_sessions(Datum ids) {
    return only_value(
        SQL("SELECT $1 || ship_internal.task_sessions($1)", as_datum(UUIDARRAYOID, ids)));
}

bool report_task(const pg_uuid_t *id, const pg_uuid_t *lease, Jsonb *report) {
    return DatumGetBool(only_value(SQL("SELECT ship_internal.report_task($1, $2, $3)", as_uuid(id),
                                       as_uuid(lease), as_jsonb(report))));
}

/* A session that is dirty already needs nothing more, so most of a burst takes no lock. */
int mark_due(Datum ids, TimestampTz now, TimestampTz *due) {
    Row row = only_row(SQL(
        "WITH marked AS ("
        "    UPDATE public.ship_continuations"
        "       SET dirty = true, recheck_at = NULL,"
        "           wake_at = CASE WHEN lease IS NULL"
        "                     THEN least(wake_at, greatest($2, quiet_until)) ELSE wake_at END,"
        "           action = CASE WHEN lease IS NULL THEN 'probe' ELSE action END,"
        "           heavy = heavy AND lease IS NOT NULL"
        "     WHERE intent_id = ANY (ARRAY("
        "           SELECT intent_id FROM public.ship_continuations"
        "            WHERE intent_id = ANY ($1) AND NOT dirty ORDER BY intent_id FOR UPDATE))"
        "    RETURNING wake_at, lease)"
        " SELECT (SELECT count(*)::int FROM public.ship_continuations WHERE intent_id = ANY ($1)),"
        "        (SELECT min(wake_at) FROM marked WHERE lease IS NULL)",
        as_datum(UUIDARRAYOID, ids), as_time(now)));
    int live = next_int4(&row);

    *due = next_int8(&row);
    return live;
}

/* A runner is named for a second after it goes, because a locked lease is skipped. */
Datum reap_runners(TimestampTz lease_until) {
    return only_value(
        SQL("WITH reaped AS ("
            "    UPDATE ship_internal.runners SET gone_at = clock_timestamp()"
            "     WHERE gone_at IS NULL AND pg_try_advisory_xact_lock(" RUNNER_LOCK ", id::int)"
            "    RETURNING id"
            "), gone AS ("
            "    SELECT id FROM reaped UNION ALL SELECT id FROM ship_internal.runners"
            "     WHERE gone_at > statement_timestamp() - interval '1 s'"
            "), shortened AS ("
            "    UPDATE public.ship_continuations SET lease_until = least(lease_until, $1)"
            "     WHERE EXISTS (SELECT FROM gone) AND intent_id = ANY (ARRAY("
            "           SELECT intent_id FROM public.ship_continuations"
            "            WHERE lease IS NOT NULL AND runner_id IN (SELECT id FROM gone)"
            "              FOR UPDATE SKIP LOCKED)))"
            " SELECT ARRAY(SELECT id FROM gone)",
            as_time(lease_until)));
}

Datum sessions_past_time(TimestampTz now, int most) {
    return only_value(SQL("SELECT ARRAY(SELECT intent_id FROM public.ship_continuations"
                          "              WHERE lease IS NOT NULL AND lease_until <= $1 LIMIT $2)"
                          "    || ARRAY(SELECT id FROM public.ship_intents"
                          "              WHERE status IN ('active', 'paused') AND deadline_at <= $1"
                          "              LIMIT $2)",
                          as_time(now), as_int(most)));
}

#define WAKES(heavy, when)                                                                         \
    "(SELECT min(wake_at) FROM public.ship_continuations"                                          \
    "  WHERE lease IS NULL AND heavy = " heavy " AND wake_at " when ")"
#define QUICK_DUE WAKES("false", "<= $1")
#define HEAVY_DUE WAKES("true", "<= $1")
#define NEXT_WAKES WAKES("false", "> $1") ", " WAKES("true", "> $1")

Outlook queue_outlook(TimestampTz now, Datum gone_runners) {
    Row row =
        only_row(SQL("SELECT " QUICK_DUE ", t.due OR " HEAVY_DUE " IS NOT NULL,"
                     "       EXISTS (SELECT FROM ship_internal.runners WHERE gone_at IS NULL),"
                     "       least(" NEXT_WAKES "),"
                     "       least(t.next_at,"
                     "             (SELECT min(lease_until) FROM public.ship_continuations"
                     "               WHERE lease IS NOT NULL),"
                     "             (SELECT min(deadline_at) FROM public.ship_intents"
                     "               WHERE status IN ('active', 'paused')))"
                     "  FROM ship_internal.tick_tasks($2) t",
                     as_time(now + CLAIM_LEAD), as_datum(INT8ARRAYOID, gone_runners)));
    Outlook outlook = {.backlog_since = next_int8(&row)};

    outlook.work_is_due = next_bool(&row) || outlook.backlog_since != 0;
    outlook.runner_is_up = next_bool(&row);
    TimestampTz wake = next_int8(&row);

    outlook.next = next_int8(&row);
    if (wake != 0 && (outlook.next == 0 || wake - CLAIM_LEAD < outlook.next))
        outlook.next = wake - CLAIM_LEAD;
    return outlook;
}
