/* The sources of tickets besides GitHub. An action names one in its argument `source`. */
#ifndef SHIP_TICKETS_H
#define SHIP_TICKETS_H

#include "action.h"

typedef struct TicketSource {
    const char *name;
    Performer read;  /* for a probe: the ticket, as the source gives it */
    Performer write; /* for a post or a tracking comment */
} TicketSource;

/* NULL for GitHub. */
const TicketSource *ticket_source_of(const Action *action);

#endif
