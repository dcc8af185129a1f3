#include "postgres.h"

#include "catalog/pg_type.h"

#include "store/sessions.h"
#include "store/shape.h"

#define LOCK_CONTINUATIONS                                                                                   \
    "SELECT intent_id, wake_at, quiet_until, claimed_at, decided_at, lease_until, recheck_at, lease, heavy," \
    "       dirty, wait_for, probe_args, args, last_iteration, action, state_blob, runner_signs"             \
    "  FROM public.ship_continuations WHERE intent_id = ANY ($1) ORDER BY intent_id FOR UPDATE"

static Session read_continuation(Row row) {
    Session session = {.id = next_uuid(&row)};
    Schedule *schedule = &session.schedule;

    schedule->wake_at = next_int8(&row);
    schedule->quiet_until = next_int8(&row);
    schedule->claimed_at = next_int8(&row);
    schedule->decided_at = next_int8(&row);
    schedule->lease_until = next_int8(&row);
    schedule->recheck_at = next_int8(&row);
    schedule->lease = next_uuid(&row);
    schedule->heavy = next_bool(&row);
    schedule->dirty = next_bool(&row);
    schedule->wait_for = next_texts(&row);
    schedule->probe_args = next_jsonb(&row);
    schedule->args = next_jsonb(&row);
    session.last_iteration = next_int4(&row);
    session.state.order.kind = enum_named(action_names, next_text(&row));
    session.blob = json_of(next_jsonb(&row));
    session.runner_signs = next_bool(&row);
    shape_decode(state_shape, session.blob, &session.state);
    return session;
}

static void read_intent(Row *row, Session *session) {
    State *state = &session->state;

    session->owner = next_text(row);
    session->repo = next_text(row);
    state->pr = next_int4(row);
    session->ticket = next_int4(row);
    state->is_mission = session->ticket != 0;
    state->status = enum_named(status_names, next_text(row));
    state->deadline = millis_of(next_int8(row));
    state->spent = next_int8(row);
    session->title = next_text(row);
    session->last_action = next_text(row);
    session->warnings = next_texts(row);
    session->config = next_jsonb(row);
    session->options = next_jsonb(row);
    session->repo_known = next_bool(row);
    session->has_webhooks = next_bool(row);
}

static int by_id(const void *id, const void *session) {
    return memcmp(id, ((const Session *)session)->id, UUID_LEN);
}

Session *session_among(Sessions sessions, const pg_uuid_t *id) {
    return sessions.count == 0
               ? NULL
               : bsearch(id, sessions.items, sessions.count, sizeof(Session), by_id);
}

/* The intents are read by a second statement, whose snapshot follows any wait for the locks. */
Sessions sessions_load(Datum ids, Locking locking) {
    Argument wanted = as_datum(UUIDARRAYOID, ids);
    Rows rows = locking == SKIP_LOCKED ? SQL(LOCK_CONTINUATIONS " SKIP LOCKED", wanted)
                                       : SQL(LOCK_CONTINUATIONS, wanted);
    Sessions sessions = {palloc(sizeof(Session) * rows.count), rows.count};
    int live = 0;

    if (rows.count == 0)
        return sessions;
    for (int i = 0; i < rows.count; i++)
        sessions.items[i] = read_continuation(row_at(rows, i));
    rows = SQL("SELECT i.id, i.owner, i.repo, i.pr_number, i.issue_number, i.status, i.deadline_at,"
               "       (least(i.spent_usd, 1e12) * 1000000)::bigint, i.title, i.last_action,"
               "       i.warnings, i.config, i.options, r.github_id IS NOT NULL,"
               "       r.webhook_at > now() - interval '7 days'"
               "  FROM public.ship_intents i"
               "  LEFT JOIN ship_internal.repos r ON r.owner = i.owner AND r.repo = i.repo"
               " WHERE i.id = ANY ($1)",
               wanted);
    for (int i = 0; i < rows.count; i++) {
        Row row = row_at(rows, i);
        Session *session = session_among(sessions, next_uuid(&row));

        if (session != NULL)
            read_intent(&row, session);
    }
    /* A session that was deleted or ended by hand leaves its continuation behind. */
    EACH (session, sessions) {
        if (session->owner != NULL && status_is_live(session->state.status))
            sessions.items[live++] = *session;
        else
            SQL("DELETE FROM public.ship_continuations WHERE intent_id = $1", as_uuid(session->id));
    }
    sessions.count = live;
    return sessions;
}

Datum uuid_array(const pg_uuid_t *id) {
    Datum element = PointerGetDatum(id);

    return PointerGetDatum(construct_array(&element, 1, UUIDOID, UUID_LEN, false, TYPALIGN_CHAR));
}

Session *session_load(const pg_uuid_t *id) {
    return session_among(sessions_load(uuid_array(id), WAIT_FOR_LOCKS), id);
}
