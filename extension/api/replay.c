/* Runs stored decisions through today's policy, or under other limits. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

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

static void put_time(Document *checked, Text key, Json value) {
    int64_t millis = 0;

    if (duration_parse(span_of(json_text(value, "")), &millis) != NULL)
        refuse_limit(psprintf("the limit %s is not a time", key));
    put_integer(checked, key, millis);
}

static bool fits(const Field *field, Json value) {
    switch (field->type) {
    case FIELD_FLAG:
        return json_is_flag(value);
    case FIELD_TEXT:
        return json_is_text(value);
    case FIELD_TEXTS:
        return json_is_array(value);
    default:
        return json_is_number(value) && json_number(value, "") >= 0;
    }
}

static void put_limit(Document *checked, Text key, Json value) {
    const Field *field = limits_shape;

    if (strncmp(key, "ship.", strlen("ship.")) == 0)
        key += strlen("ship.");
    while (field->key != NULL && !same(field->key, key))
        field++;
    if (same(key, WALL_CLOCK) || (field->key != NULL && field->type == FIELD_INT64))
        put_time(checked, key, value);
    else if (field->key == NULL)
        refuse_limit(psprintf("there is no limit \"%s\"", key));
    else if (!fits(field, value))
        refuse_limit(psprintf("the limit %s has a value of the wrong kind", key));
    else
        put_json(checked, key, value);
}

static Json checked_limits(Json given) {
    Document checked = document_new();
    Text key = NULL;

    if (!json_is_object(given))
        refuse_limit("the limits are not a JSON object");
    for (int i = 0; (key = json_key(given, i)) != NULL; i++)
        put_limit(&checked, asc_tolower(key, strlen(key)), json_member(given, key));
    return document_json(&checked);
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

static Text decide_again(Json inputs, Json other_limits, Millis started) {
    State state = {0};
    Event event = {0};
    Limits limits = {0};
    Decision decision;

    shape_decode(state_shape, json_get(inputs, "state"), &state);
    shape_decode(standing_shape, json_get(inputs, "standing"), &state);
    shape_decode(event_shape, json_get(inputs, "event"), &event);
    shape_decode(limits_shape, json_get(inputs, "limits"), &limits);
    shape_decode(limits_shape, other_limits, &limits);
    limits.caps_retries |= !json_absent(json_get(other_limits, "max_retries"));
    if (json_integer(other_limits, WALL_CLOCK) != 0)
        state.deadline = started + json_integer(other_limits, WALL_CLOCK);
    if (!status_is_live(state.status))
        return "nothing";
    decision = policy_step(&state, &event, &limits, json_integer(inputs, "now"));
    return decision.verdict == NULL ? "nothing" : in_brief(describe_decision(&state, &decision));
}

PG_FUNCTION_INFO_V1(ship_replay);
Datum ship_replay(PG_FUNCTION_ARGS) {
    const pg_uuid_t *id = session_argument(fcinfo, 0);
    Json other_limits = PG_ARGISNULL(1) ? NULL : checked_limits(json_of(PG_GETARG_JSONB_P(1)));
    Rows rows;

    InitMaterializedSRF(fcinfo, 0);
    SPI_connect();
    if (session_status(id) == NULL)
        refuse_unknown_session(id);
    rows = stored_decisions(id);
    for (int i = 0; i < rows.count; i++) {
        Row row = row_at(rows, i);
        Datum number = next_datum(&row);
        Text kind = next_text(&row);
        Text then = in_brief(json_of(next_jsonb(&row)));
        Json inputs = json_parse(next_text(&row));
        Text now = decide_again(inputs, other_limits, millis_of(next_int8(&row)));

        EMIT(as_datum(INT4OID, number), as_text(kind), as_text(then), as_text(now),
             as_bool(!same(then, now)));
    }
    SPI_finish();
    PG_RETURN_VOID();
}
