/* Lists what stored state is made of. */
#include "postgres.h"

#include "funcapi.h"

#include "api/call.h"
#include "store/shape.h"

static const char *const kinds[] = {
    [FIELD_FLAG] = "flag",    [FIELD_INT] = "number", [FIELD_INT64] = "number",
    [FIELD_MONEY] = "number", [FIELD_TEXT] = "text",  [FIELD_TEXTS] = "texts"};

static void list_fields(FunctionCallInfo fcinfo, Text outer, const Field *shape) {
    for (const Field *field = shape; field->key != NULL; field++) {
        Text path = psprintf("%s.%s", outer, field->key);

        if (field->type == FIELD_STRUCT)
            list_fields(fcinfo, path, field->shape);
        else if (field->type == FIELD_MANY)
            list_fields(fcinfo, psprintf("%s[]", path), field->shape);
        else if (field->type != FIELD_ENUM)
            EMIT(as_text(path), as_text(kinds[field->type]));
        else
            for (int i = 0; field->names[i] != NULL; i++)
                EMIT(as_text(psprintf("%s=%s", path, field->names[i])),
                     as_text(i == 0 ? "default" : "name"));
    }
}

ENTRY_POINT(ship_stored_names) {
    InitMaterializedSRF(fcinfo, 0);
    for (const StoredShape *stored = stored_shapes; stored->name != NULL; stored++)
        list_fields(fcinfo, stored->name, stored->shape);
    PG_RETURN_VOID();
}
