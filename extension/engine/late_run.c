/* An agent's report that comes after its lease was lost. The run is paid for, so it is used if it
 * can be. */
#include "postgres.h"

#include "engine/step.h"
#include "policy/late_run.h"
#include "store/document.h"
#include "store/records.h"
#include "store/shape.h"

/* The diff is judged by what people had asked for at the launch. */
void keep_for_late_run(Step *step) {
    const Session *session = step->session;

    if (session->state.order.kind == ACTION_AGENT)
        *APPEND(step->artifacts) =
            (Artifact){"requests", psprintf("%d", session->last_iteration + 1),
                       json_text(json_of(session->schedule.args), "requests")};
}

static void restore(Session *session, const State *at_loss, LostRun lost) {
    Document args = document_new();

    put_text(&args, "requests", artifact_body(session, "requests", psprintf("%d", lost.iteration)));
    policy_restore_run(&session->state, at_loss);
    session->blob = shape_encode(state_shape, &session->state);
    session->schedule.args = document_finish(&args);
    session->schedule.claimed_at = lost.started_at;
}

bool take_late_run(const pg_uuid_t *id, const pg_uuid_t *lease, Json report) {
    LostRun lost =
        json_equals(report, "result.outcome", "done") ? lost_run(id, lease) : (LostRun){0};
    Session *session = lost.iteration == 0 ? NULL : session_load(id);
    State at_loss = {0};

    if (session == NULL)
        return false;
    shape_decode(state_shape, json_get(lost.inputs, "state"), &at_loss);
    if (!policy_wants_late_run(&session->state, &at_loss))
        return false;
    /* The cost goes with the run's own iteration, in place of the estimate. */
    settle_run(id, lease, (Usage){.priced = true}, 0, "");
    session = session_load(id);
    if (session->schedule.lease != NULL)
        revoke_lease(session, EVENT_INTERRUPTED);
    restore(session, &at_loss, lost);
    take_report(session, report);
    session_save(session);
    remind_of_work(session->schedule.wake_at);
    return true;
}
