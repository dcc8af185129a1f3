/* Starting a repair of the default branch. */
#include "postgres.h"

#include "api/call.h"
#include "api/start.h"
#include "facts/inspection.h"

ENTRY_POINT(ship_begin_repair) {
    Session session = {.owner = text_argument(fcinfo, 0, "owner"),
                       .repo = text_argument(fcinfo, 1, "repo"),
                       .purpose = text_argument(fcinfo, 2, "purpose"),
                       .state.kind = KIND_REPAIR};

    SPI_connect();
    start_afresh(&session, "repairBase");
    SPI_finish();
    PG_RETURN_VOID();
}

ENTRY_POINT(ship_sets_repair_base) {
    Inspection read = read_inspection(json_of(PG_GETARG_JSONB_P(0)), &(State){0});

    PG_RETURN_BOOL(!blank(read.config) && json_flag(json_parse(read.config), "repairBase"));
}
