/* A dry run: the real steps, with the state carried by the caller and nothing stored. */
#include "postgres.h"

#include "api/call.h"
#include "engine/limits.h"
#include "engine/step.h"
#include "engine/ticket.h"
#include "store/shape.h"

static void resume_rehearsal(Session *session, Json carried) {
    Json config = json_get(carried, "config");

    shape_decode(state_shape, json_get(carried, "state"), &session->state);
    shape_decode(standing_shape, json_get(carried, "standing"), &session->state);
    if (json_is_object(config))
        session->config = json_to_jsonb(config);
}

static void put_carried(Document *reply, const Session *session) {
    open_object(reply, "carried");
    put_struct(reply, "state", state_shape, &session->state);
    put_struct(reply, "standing", standing_shape, &session->state);
    put_json(reply, "config", json_of(session->config));
    close_object(reply);
}

/* A local merge writes nothing, and shows whether an agent or a push would come next. */
static bool reads_on(const Step *step) {
    const State *state = &step->session->state;
    ActionKind kind = state->order.kind;

    return state->status == STATUS_ACTIVE && step->decision.due_at != 0 &&
           step->decision.due_at <= millis_of(step->now) &&
           (kind == ACTION_PROBE || kind == ACTION_INSPECT || kind == ACTION_MERGE_BASE);
}

static Text what_it_would_do(const State *state) {
    if (!status_is_live(state->status))
        return psprintf("end as %s", reason_codes[state->reason]);
    if (state->order.kind == ACTION_PUSH)
        return psprintf("merge %s in and push", state->base_branch);
    if (state->order.kind == ACTION_RUN)
        return "try commands in the sandbox, and launch an agent if they do not mend it";
    if (state->order.kind == ACTION_AGENT)
        return psprintf("launch an agent (%s)", task_names[state->order.task]);
    if (state->order.kind != ACTION_PROBE)
        return action_names[state->order.kind];
    return state->reason == REASON_WAITING ? "wait"
                                           : psprintf("wait (%s)", reason_codes[state->reason]);
}

static void put_excerpts(Document *reply, Artifacts artifacts) {
    open_object(reply, "excerpts");
    EACH (artifact, artifacts)
        if (same(artifact->kind, "excerpt"))
            put_text(reply, artifact->key, artifact->body);
    close_object(reply);
}

static Jsonb *describe_rehearsal(const Step *step) {
    const Session *session = step->session;
    const State *state = &session->state;
    Document reply = document_new();

    put_text(&reply, "owner", session->owner);
    put_text(&reply, "repo", session->repo);
    put_excerpts(&reply, step->artifacts);
    if (reads_on(step)) {
        put_text(&reply, "kind", action_names[state->order.kind]);
        put_json(&reply, "args",
                 json_of(state->order.kind == ACTION_PROBE ? probe_arguments(step, false)
                                                           : order_arguments(step)));
        put_carried(&reply, session);
    } else {
        put_text(&reply, "verdict", step->decision.verdict);
        put_text(&reply, "would", what_it_would_do(state));
        put_text(&reply, "detail", state->detail);
    }
    return document_finish(&reply);
}

ENTRY_POINT(ship_rehearse) {
    static const pg_uuid_t nobody;
    Ref ref = ref_argument(fcinfo, 0);
    Session session = {.id = &nobody,
                       .owner = ref.owner,
                       .repo = ref.repo,
                       .runner_signs = !PG_ARGISNULL(3) && PG_GETARG_BOOL(3)};
    Step step = step_begin(&session, EVENT_START);
    Datum result = 0;

    SPI_connect();
    ticket_place(&ref);
    session_set_subject(&session, &ref, ref.kind == REF_TICKET);
    step.event.actor = "a dry run";
    if (!PG_ARGISNULL(1) && !PG_ARGISNULL(2)) {
        resume_rehearsal(&session, json_of(PG_GETARG_JSONB_P(1)));
        step_read_report(&step, json_parse(text_argument(fcinfo, 2, "report")));
    }
    session.state.status = STATUS_ACTIVE;
    session.state.deadline = PG_INT64_MAX;
    step.limits = session_limits(&session);
    step.decision = policy_step(&session.state, &step.event, &step.limits, millis_of(step.now));
    result = keep_varlena(describe_rehearsal(&step));
    SPI_finish();
    return result;
}
