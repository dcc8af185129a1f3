/* Holds an ended session's "ready" against a later probe. */
#include "postgres.h"

#include "api/call.h"
#include "engine/limits.h"
#include "engine/step.h"
#include "facts/probe.h"
#include "store/shape.h"

static Texts logins_asked_about(Json args) {
    Texts logins = {0};

    JSON_EACH (login, json_get(args, "people.logins"))
        texts_add(&logins, json_text(login, ""));
    return logins;
}

static void put_lapse(Document *found, Lapse lapse) {
    Text detail = "";

    EACH (change, lapse.changes)
        detail = psprintf("%s%s%s", detail, blank(detail) ? "" : " ", *change);
    if (lapse.is_known)
        put_text(found, "afterwards", blank(detail) ? "" : "lapsed");
    put_text(found, "detail", detail);
    put_texts(found, "logins", lapse.logins);
}

ENTRY_POINT(ship_recheck) {
    Json row = json_of(PG_GETARG_JSONB_P(0));
    Json args = json_of(PG_GETARG_JSONB_P(1));
    Json result = json_of(PG_GETARG_JSONB_P(2));
    Session session = {.config = json_to_jsonb(json_get(row, "config")),
                       .options = json_to_jsonb(json_get(row, "options"))};
    State *state = &session.state;
    Document found = document_new();
    Limits limits;
    Facts facts;

    shape_decode(state_shape, json_get(row, "final_state"), state);
    state->pr = (int)json_integer(row, "pr_number");
    state->kind = enum_named(session_kind_names, json_text(row, "kind"));
    limits = session_limits(&session);
    read_people(json_get(result, "people"), logins_asked_about(args), &state->evidence);
    facts = read_probe(result, state);
    if (facts.openness == PR_MERGED || facts.openness == PR_CLOSED)
        put_text(&found, "afterwards", openness_names[facts.openness]);
    else
        put_lapse(&found, policy_recheck(state, &facts, &limits));
    put_json(&found, "state", shape_encode(state_shape, state));
    PG_RETURN_JSONB_P(document_finish(&found));
}
