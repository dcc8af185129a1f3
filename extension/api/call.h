/* What the SQL entry points share. */
#ifndef SHIP_API_CALL_H
#define SHIP_API_CALL_H

#include "fmgr.h"

#include "store/sql.h"
#include "store/version.h"
#include "input/ref.h"

/* Defines a function that SQL calls. Another version's SQL may pass other arguments, so it checks.
 */
#define ENTRY_POINT(name)                                                                          \
    static Datum name##_body(PG_FUNCTION_ARGS);                                                    \
    PG_FUNCTION_INFO_V1(name);                                                                     \
    Datum name(PG_FUNCTION_ARGS) {                                                                 \
        require_current_schema();                                                                  \
        return name##_body(fcinfo);                                                                \
    }                                                                                              \
    static Datum name##_body(PG_FUNCTION_ARGS)

/* These outlive SPI_finish. */
Datum keep_text(Text text);
Datum keep_uuid(const pg_uuid_t *id);
Datum keep_varlena(const void *value);

/* An argument that may not be NULL. */
Text text_argument(FunctionCallInfo fcinfo, int index, const char *name);
const pg_uuid_t *session_argument(FunctionCallInfo fcinfo, int index);
Ref ref_argument(FunctionCallInfo fcinfo, int index);

void refuse_unknown_session(const pg_uuid_t *id) __attribute__((noreturn));

/* Adds a row to the result of a function that has called InitMaterializedSRF. */
void emit_row(FunctionCallInfo fcinfo, const Argument *columns);
#define EMIT(...) emit_row(fcinfo, (Argument[]){__VA_ARGS__, {0}})

#endif
