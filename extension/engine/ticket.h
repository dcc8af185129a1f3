/* A session's ticket, whatever its source. sql/install/36_tickets.sql knows the sources. */
#ifndef SHIP_ENGINE_TICKET_H
#define SHIP_ENGINE_TICKET_H

#include "store/document.h"
#include "store/sessions.h"

/* Gives a ticket outside GitHub its repository. Call it inside SPI. */
void ticket_place(Ref *ref);

/* The ticket, as a part of a branch's name. */
Text ticket_slug(Ticket ticket);

/* Asks a probe to read the ticket. */
void put_ticket(Document *args, const Session *session);

/* A probe's result, with any source's ticket as its `issue`. */
Json with_ticket_read(Json result, const Session *session);

#endif
