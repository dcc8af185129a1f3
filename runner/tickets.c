#include "tickets.h"

#include "json_text.h"
#include "linear/linear.h"

static const TicketSource sources[] = {
    {"linear", linear_read, linear_write},
};

const TicketSource *ticket_source_of(const Action *action) {
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (g_str_equal(json_text_at(action->args, "source"), sources[i].name))
            return &sources[i];
    return NULL;
}
