/* The policy's tables and classifiers, for SQL to use in place of a copy. */
#include "postgres.h"

#include "funcapi.h"

#include "api/call.h"
#include "policy/precedence.h"
#include "policy/policy.h"

#define AS_MAY_INSTRUCT(constant, code, help, next_step) (help) == NEEDS_INSTRUCTION,

ENTRY_POINT(ship_reasons) {
    static const bool may_instruct[] = {REASONS(AS_MAY_INSTRUCT)};

    InitMaterializedSRF(fcinfo, 0);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        EMIT(as_text(reason_codes[reason]), as_bool(reason_needs_person[reason]),
             as_bool(reason_is_ordinary(reason)), as_text(reason_next_steps[reason]),
             as_bool(may_instruct[reason]));
    PG_RETURN_VOID();
}

ENTRY_POINT(ship_transitions) {
    InitMaterializedSRF(fcinfo, 0);
    for (const Transition *move = transitions; move < transitions + transition_count; move++)
        EMIT(as_text(status_names[move->from]), as_text(move->cause),
             as_text(status_names[move->to]),
             null_unless(move->blocker != NULL, as_text(move->blocker)));
    PG_RETURN_VOID();
}

/* 0.1.0's script names this, and must still load for a restore or pg_upgrade. */
ENTRY_POINT(ship_read_error) {
    PG_RETURN_NULL();
}

ENTRY_POINT(ship_can_write) {
    PG_RETURN_BOOL(!PG_ARGISNULL(0) &&
                   permission_can_write(text_argument(fcinfo, 0, "permission")));
}

ENTRY_POINT(ship_is_errand) {
    PG_RETURN_BOOL(command_is_errand(text_argument(fcinfo, 0, "verb")));
}

ENTRY_POINT(ship_gives_way) {
    PG_RETURN_BOOL(command_gives_way(text_argument(fcinfo, 0, "verb"),
                                     text_argument(fcinfo, 1, "later verb"), PG_GETARG_BOOL(2)));
}
