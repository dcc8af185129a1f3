/* Here a jsonb container is the server's header and a jansson value, and a Numeric is its digits.
 */
#include "postgres.h"

#include <jansson.h>

#include "fmgr.h"
#include "utils/jsonb.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "server.h"

/* The server's header for these two clashes with jansson's. */
Datum jsonb_in(PG_FUNCTION_ARGS);
Datum numeric_out(PG_FUNCTION_ARGS);

typedef struct Document {
    int32 varlena_header;
    uint32 header;
    json_t *value;
} Document;

static Jsonb *document_of(json_t *value) {
    Document *document = palloc(sizeof *document);
    SET_VARSIZE(document, sizeof *document);
    document->value = value;
    document->header = json_is_object(value)  ? JB_FOBJECT | json_object_size(value)
                       : json_is_array(value) ? JB_FARRAY | json_array_size(value)
                                              : JB_FARRAY | JB_FSCALAR | 1;
    return (Jsonb *)document;
}

static json_t *value_in(JsonbContainer *container) {
    return ((Document *)((char *)container - offsetof(Document, header)))->value;
}

void JsonbToJsonbValue(Jsonb *document, JsonbValue *into) {
    *into = (JsonbValue){jbvBinary, .val.binary.data = &document->root};
}

static JsonbValue *found(json_t *value) {
    if (!value)
        return NULL;
    JsonbValue *into = palloc0(sizeof *into);
    if (json_is_string(value)) {
        /* As in jsonb, no NUL ends it. */
        int length = (int)json_string_length(value);
        char *bytes = memcpy(palloc(length), json_string_value(value), length);
        *into = (JsonbValue){jbvString, .val.string = {length, bytes}};
    } else if (json_is_number(value)) {
        char *digits = json_is_integer(value) ? psprintf("%lld", json_integer_value(value))
                                              : psprintf("%f", json_real_value(value));
        *into = (JsonbValue){jbvNumeric, .val.numeric = (Numeric)digits};
    } else if (json_is_boolean(value)) {
        *into = (JsonbValue){jbvBool, .val.boolean = json_is_true(value)};
    } else if (!json_is_null(value)) {
        JsonbToJsonbValue(document_of(value), into);
    }
    return into;
}

jmp_buf server_refusal;

Datum jsonb_in(PG_FUNCTION_ARGS) {
    json_set_alloc_funcs(palloc, pfree);
    json_t *value = json_loads(PG_GETARG_CSTRING(0), JSON_DECODE_ANY, NULL);
    if (!value)
        longjmp(server_refusal, 1);
    PG_RETURN_POINTER(document_of(value));
}

Datum numeric_out(PG_FUNCTION_ARGS) {
    return PG_GETARG_DATUM(0);
}

JsonbValue *getKeyJsonValueFromContainer(JsonbContainer *object, const char *key, int length,
                                         JsonbValue *unused) {
    return found(json_object_get(value_in(object), pnstrdup(key, length)));
}

JsonbValue *getIthJsonbValueFromContainer(JsonbContainer *array, uint32 index) {
    json_t *value = value_in(array);
    return found(JsonContainerIsScalar(array) ? value : json_array_get(value, index));
}
