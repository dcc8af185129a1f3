/* How runners sign in, take work and keep it. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "api/call.h"
#include "engine/settings.h"
#include "engine/step.h"
#include "store/fleet.h"
#include "store/queue.h"
#include "worker/wake.h"

#define MOST_SLOTS 1024
#define CLAIM_COLUMNS 9

static Runner known_runner(int64 id) {
    Runner runner;

    if (!runner_find(id, &runner))
        ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
                errmsg("runner %lld is not connected", (long long)id),
                errhint("Call ship_register on a connection that stays open."));
    return runner;
}

/* Someone is watching this session now, and must not be shown yesterday's verdict. */
static void refresh_only_session(Runner runner) {
    TimestampTz due = 0;

    if (runner.only != NULL)
        mark_due(uuid_array(runner.only), GetCurrentTimestamp(), &due);
    if (due != 0)
        announce_work(due);
}

ENTRY_POINT(ship_register) {
    Jsonb *info = PG_GETARG_JSONB_P(0);
    int64 id = 0;

    worker_require_preload();
    if (!json_equals(json_of(info), "version", SHIP_VERSION))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("the runner's version is \"%s\", but the extension's is %s",
                       json_clipped(json_of(info), "version", NAMEDATALEN), SHIP_VERSION),
                errhint("Install the same version of both."));
    SPI_connect();
    id = runner_add(info);
    refresh_only_session(known_runner(id));
    SPI_finish();
    worker_watch_backend();
    PG_RETURN_INT64(id);
}

static const ClosedGate *gate_against(ClosedGates gates, Row claim) {
    Text kind = NULL;
    Text github = NULL;
    Text agent = NULL;

    if (gates.count == 0)
        return NULL;
    claim.next = 3;
    kind = next_text(&claim);
    github = psprintf("github:%s", next_text(&claim));
    claim.next++;
    if (same(kind, action_names[ACTION_AGENT]))
        agent = psprintf("agent:%s", json_text(json_of(next_jsonb(&claim)), "harness"));
    EACH (gate, gates)
        if (same(gate->subject, github) || same(gate->subject, agent))
            return gate;
    return NULL;
}

static void defer(const pg_uuid_t *id, const ClosedGate *gate) {
    Session *session = session_load(id);
    Step step;

    if (session == NULL)
        return;
    step = step_begin(session, EVENT_FAULT);
    step.event.fault = (Fault){.kind = FAULT_GATE,
                               .gate_reason = gate->reason,
                               .wait = millis_of(gate->until) - millis_of(step.now) + 1,
                               .detail = gate->detail};
    step_take(&step);
    session_save(session);
    /* Others may be due behind it, and this runner was given none of them. */
    remind_of_work(step.now);
}

static int hand_out(FunctionCallInfo fcinfo, Rows claims, ClosedGates gates) {
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;

    for (int i = 0; i < claims.count; i++) {
        Row claim = row_at(claims, i);
        const ClosedGate *gate = gate_against(gates, claim);

        claim.values[CLAIM_COLUMNS] = Int32GetDatum(settings.lease_duration);
        if (gate != NULL)
            defer(next_uuid(&claim), gate);
        else
            tuplestore_putvalues(result->setResult, result->setDesc, claim.values, claim.nulls);
    }
    return claims.count;
}

ENTRY_POINT(ship_claim) {
    int quick = Min(PG_GETARG_INT32(1), MOST_SLOTS);
    int heavy = Min(PG_GETARG_INT32(2), MOST_SLOTS);
    Lease lease = {.now = GetCurrentTimestamp(), .quiet_gap = settings.retry_delay / 2};
    ClosedGates gates;
    int claimed = 0;

    InitMaterializedSRF(fcinfo, 0);
    if (settings.suspended)
        PG_RETURN_VOID();
    SPI_connect();
    lease.runner = known_runner(PG_GETARG_INT64(0));
    lease.until = TimestampTzPlusMilliseconds(lease.now, settings.lease_duration);
    gates = gates_closed(lease.now);
    claimed += hand_out(fcinfo, claim_actions(&lease, false, quick), gates);
    claimed += hand_out(fcinfo, claim_actions(&lease, true, heavy), gates);
    claimed += hand_out(fcinfo, claim_tasks(&lease.runner, quick), (ClosedGates){0});
    if (claimed > 0)
        worker_tick_by(lease.until);
    SPI_finish();
    PG_RETURN_VOID();
}

ENTRY_POINT(ship_heartbeat) {
    TimestampTz until = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), settings.lease_duration);
    Datum lost = 0;

    SPI_connect();
    lost = renew_leases(known_runner(PG_GETARG_INT64(0)).id, PG_GETARG_DATUM(1), PG_GETARG_DATUM(2),
                        until);
    lost = keep_varlena(DatumGetPointer(lost));
    SPI_finish();
    worker_tick_by(until);
    return lost;
}
