#include "postgres.h"

#include "store/follows.h"

void follow_lock(const Session *session) {
    SQL("SELECT FROM ship_internal.follows WHERE owner = $1 AND repo = $2 AND pr_number = $3::int FOR UPDATE",
        as_text(session->owner), as_text(session->repo), as_int(session->state.pr));
}

void session_succeed(const Session *session, const pg_uuid_t *earlier) {
    SQL("SELECT ship_internal.succeed($1, $2)", as_uuid(earlier), as_uuid(session->id));
}

TimestampTz follow_next_safety_look(void) {
    return DatumGetTimestampTz(
        only_value(SQL("SELECT clock_timestamp() + ship_internal.safety_gap()", NO_ARGUMENTS)));
}

void follow_watch_head(const Session *session) {
    SQL("SELECT ship_internal.queue_recheck(i, ship_internal.next_recheck(i))"
        "  FROM public.ship_intents i WHERE id = $1",
        as_uuid(session->id));
}

Texts follow_interrupted_work(const Session *session, int most) {
    Row row = row_at(SQL("SELECT ship_internal.interrupted_work($1, $2::int) AS diffs",
                         as_uuid(session->id), as_int(most)),
                     0);

    return column_texts(&row, "diffs");
}
