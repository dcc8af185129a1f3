#include "postgres.h"

#include "utils/formatting.h"

#include "engine/ticket.h"

static bool is_outside_github(const Session *session) {
    return has_ticket(session) && session->ticket.number == 0;
}

void ticket_place(Ref *ref) {
    Row row;

    if (blank(ref->key))
        return;
    row = row_at(SQL("SELECT owner, repo FROM ship_internal.ticket_repository($1, $2)",
                     as_text(ref->source), as_text(ref->key)),
                 0);
    strlcpy(ref->owner, column_text(&row, "owner"), sizeof ref->owner);
    strlcpy(ref->repo, column_text(&row, "repo"), sizeof ref->repo);
}

Text ticket_slug(Ticket ticket) {
    return ticket.number != 0 ? psprintf("issue-%d", ticket.number)
                              : asc_tolower(ticket.ref, strlen(ticket.ref));
}

void put_ticket(Document *args, const Session *session) {
    if (is_outside_github(session)) {
        put_text(args, "source", session->ticket.source);
        put_text(args, "key", session->ticket.ref);
    } else if (has_ticket(session)) {
        put_integer(args, "ticket", session->ticket.number);
    }
}

Json with_ticket_read(Json result, const Session *session) {
    if (!is_outside_github(session))
        return result;
    return json_of(DatumGetJsonbPCopy(only_value(
        SQL("SELECT $2 || jsonb_build_object('issue', ship_internal.read_ticket($1, $2->'issue'))",
            as_text(session->ticket.source), as_jsonb(json_to_jsonb(result))))));
}
