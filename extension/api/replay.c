/* Runs stored decisions through today's policy, or under other limits. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#include "api/call.h"
#include "engine/step.h"
#include "store/records.h"
#include "store/shape.h"
#include "input/duration.h"

#define WALL_CLOCK "max_wall_clock_per_ship_run"

static void refuse_limit(Text problem) {
    Text listed = WALL_CLOCK;

    for (const Field *field = limits_shape; field->key != NULL; field++)
        listed = psprintf("%s, %s", listed, field->key);
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", problem),
            errhint("Give an object such as {\"max_spend_usd\": 5}. Times are text such as "
                    "\"2h\". The keys are: %s.",
                    listed));
}

/* The limits to replay under, where they differ from those of the time. */
typedef struct WhatIf {
    Json limits;
    Millis wall_clock; /* 0 keeps the deadline */
} WhatIf;

static Millis time_limit(Text key, Json value) {
    int64_t millis = 0;

    if (duration_parse(span_of(json_text(value, "")), &millis) != NULL)
        refuse_limit(psprintf("the limit %s is not a time", key));
    return millis;
}

static void put_limit(Document *checked, Text key, Json value) {
    const Field *field = field_named(limits_shape, key);

    if (field == NULL)
        refuse_limit(psprintf("there is no limit \"%s\"", key));
    else if (field->type == FIELD_INT64)
        put_integer(checked, key, time_limit(key, value));
    else if (!field_accepts(field, value) || (json_is_number(value) && json_number(value, "") < 0))
        refuse_limit(psprintf("the limit %s has a value of the wrong kind", key));
    else
        put_json(checked, key, value);
}

static WhatIf checked_limits(Json given) {
    Document checked = document_new();
    Millis wall_clock = 0;
    Text spelt = NULL;

    if (!json_is_object(given))
        refuse_limit("the limits are not a JSON object");
    for (int i = 0; (spelt = json_key(given, i)) != NULL; i++) {
        Text key = asc_tolower(spelt, strlen(spelt));

        CHECK_FOR_INTERRUPTS();
        if (strncmp(key, "ship.", strlen("ship.")) == 0)
            key += strlen("ship.");
        if (same(key, WALL_CLOCK))
            wall_clock = time_limit(key, json_member(given, spelt));
        else
            put_limit(&checked, key, json_member(given, spelt));
    }
    return (WhatIf){document_json(&checked), wall_clock};
}

static Text in_brief(Json verdict) {
    Text status = json_text(verdict, "status");
    Text reason = json_text(verdict, "reason");
    Text action = json_text(verdict, "action");

    if (blank(status))
        return "nothing";
    if (!blank(action))
        return psprintf("%s: %s", json_text(verdict, "kind"), action);
    if (same(status, status_names[STATUS_ACTIVE]) || same(status, reason))
        return psprintf("%s: %s", json_text(verdict, "kind"), reason);
    return psprintf("%s: %s (%s)", json_text(verdict, "kind"), status, reason);
}

static Text decide_again(Json inputs, WhatIf other, Millis started) {
    State state = {0};
    Event event = {0};
    Limits limits = {0};
    Decision decision;

    require_known_format(inputs);
    shape_decode(state_shape, json_get(inputs, "state"), &state);
    shape_decode(standing_shape, json_get(inputs, "standing"), &state);
    shape_decode(event_shape, json_get(inputs, "event"), &event);
    shape_decode(limits_shape, json_get(inputs, "limits"), &limits);
    shape_decode(limits_shape, other.limits, &limits);
    limits.caps_retries |= !json_absent(json_get(other.limits, "max_retries"));
    if (other.wall_clock != 0)
        state.deadline = started + other.wall_clock;
    if (!status_is_live(state.status)) {
        Sequel sequel = policy_follow(&state, &event.facts, &limits, json_integer(inputs, "now"));

        return in_brief(describe_sequel(&state, sequel));
    }
    decision = policy_step(&state, &event, &limits, json_integer(inputs, "now"));
    return decision.verdict == NULL ? "nothing" : in_brief(describe_decision(&state, &decision));
}

static void replay_row(FunctionCallInfo fcinfo, Row row, WhatIf other) {
    Datum number = column_datum(&row, "iteration_n");
    Text kind = column_text(&row, "kind");
    Text then = in_brief(json_of(column_jsonb(&row, "verdict_json")));
    Json inputs = json_parse(column_text(&row, "inputs"));
    Text now = decide_again(inputs, other, millis_of(column_int8(&row, "created_at")));

    EMIT(as_datum(INT4OID, number), as_text(kind), as_text(then), as_text(now),
         as_bool(!same(then, now)));
}

/* Large inputs stay out of line in the rows, so only one decision is in memory at a time. */
ENTRY_POINT(ship_replay) {
    const pg_uuid_t *id = session_argument(fcinfo, 0);
    WhatIf other = PG_ARGISNULL(1) ? (WhatIf){0} : checked_limits(json_of(PG_GETARG_JSONB_P(1)));
    Rows rows;

    InitMaterializedSRF(fcinfo, 0);
    SPI_connect();
    if (session_status(id) == NULL)
        refuse_unknown_session(id);
    rows = stored_decisions(id);
    MemoryContextSwitchTo(scratch_memory());
    for (int i = 0; i < rows.count; i++) {
        CHECK_FOR_INTERRUPTS();
        replay_row(fcinfo, row_at(rows, i), other);
        MemoryContextReset(CurrentMemoryContext);
    }
    SPI_finish();
    PG_RETURN_VOID();
}
