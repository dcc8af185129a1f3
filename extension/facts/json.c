#include "postgres.h"

#include <math.h>
#include <time.h>

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "facts/json.h"

Jsonb *jsonb_parse(const char *text) {
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
}

Json json_parse(const char *text) {
    return json_of(jsonb_parse(text));
}

Json json_of(Jsonb *document) {
    JsonbValue *root = NULL;

    if (document == NULL)
        return NULL;
    if (JB_ROOT_IS_SCALAR(document))
        return getIthJsonbValueFromContainer(&document->root, 0);
    root = palloc(sizeof *root);
    JsonbToJsonbValue(document, root);
    return root;
}

Jsonb *json_to_jsonb(Json value) {
    JsonbValue copy = value != NULL ? *value : (JsonbValue){.type = jbvNull};

    return JsonbValueToJsonb(&copy);
}

char *json_to_text(Json value) {
    Jsonb *document = json_to_jsonb(value);

    return JsonbToCString(NULL, &document->root, (int)VARSIZE(document));
}

static bool is(Json value, enum jbvType type) {
    return value != NULL && value->type == type;
}

bool json_absent(Json value) {
    return value == NULL || value->type == jbvNull;
}

bool json_is_array(Json value) {
    return is(value, jbvBinary) && JsonContainerIsArray(value->val.binary.data);
}

bool json_is_object(Json value) {
    return is(value, jbvBinary) && JsonContainerIsObject(value->val.binary.data);
}

bool json_is_flag(Json value) {
    return is(value, jbvBool);
}

bool json_is_number(Json value) {
    return is(value, jbvNumeric);
}

bool json_is_text(Json value) {
    return is(value, jbvString);
}

static Json member(Json object, const char *key, size_t length) {
    return json_is_object(object)
               ? getKeyJsonValueFromContainer(object->val.binary.data, key, (int)length, NULL)
               : NULL;
}

Json json_member(Json object, const char *key) {
    return member(object, key, strlen(key));
}

Json json_get(Json from, const char *path) {
    while (*path != '\0') {
        const char *end = strchrnul(path, '.');

        from = member(from, path, end - path);
        path = end + (*end == '.');
    }
    return from;
}

int json_count(Json array) {
    return json_is_array(array) ? (int)JsonContainerSize(array->val.binary.data) : 0;
}

/* An object holds an entry for each key, one for each value, and then their bytes. */
const char *json_key(Json object, int index) {
    const JsonbContainer *members = json_is_object(object) ? object->val.binary.data : NULL;
    size_t count = members != NULL ? JsonContainerSize(members) : 0;

    if ((size_t)index >= count)
        return NULL;
    return pnstrdup((const char *)&members->children[2 * count] + getJsonbOffset(members, index),
                    getJsonbLength(members, index));
}

Json json_item(Json array, int index) {
    return index >= 0 && index < json_count(array)
               ? getIthJsonbValueFromContainer(array->val.binary.data, index)
               : NULL;
}

bool json_next(JsonCursor *cursor, Json *item) {
    if (cursor->next >= json_count(cursor->array))
        return false;
    *item = json_item(cursor->array, cursor->next++);
    return true;
}

char *json_text(Json from, const char *path) {
    Json value = json_get(from, path);

    return json_is_text(value) ? pnstrdup(value->val.string.val, value->val.string.len) : "";
}

char *clipped(const char *text, int max_bytes) {
    return pnstrdup(text, pg_encoding_mbcliplen(PG_UTF8, text, (int)strlen(text), max_bytes));
}

char *json_clipped(Json from, const char *path, int max_bytes) {
    return clipped(json_text(from, path), max_bytes);
}

bool json_equals(Json from, const char *path, const char *text) {
    Json value = json_get(from, path);

    text = text != NULL ? text : ""; /* a blank Text that was stored reads as NULL */
    return json_is_text(value) && value->val.string.len == (int)strlen(text) &&
           memcmp(value->val.string.val, text, value->val.string.len) == 0;
}

bool json_flag(Json from, const char *path) {
    Json value = json_get(from, path);

    return json_is_flag(value) && value->val.boolean;
}

static const char *digits_of(Json value) {
    return json_is_number(value) ? DatumGetCString(DirectFunctionCall1(
                                       numeric_out, NumericGetDatum(value->val.numeric)))
                                 : json_text(value, "");
}

int64 json_integer(Json from, const char *path) {
    return strtoll(digits_of(json_get(from, path)), NULL, 10);
}

double json_number(Json from, const char *path) {
    double number = strtod(digits_of(json_get(from, path)), NULL);

    return isfinite(number) ? number : 0;
}

int64 json_time(Json from, const char *path) {
    struct tm parts = {0};

    if (strptime(json_text(from, path), "%Y-%m-%dT%H:%M:%S", &parts) == NULL)
        return 0;
    return (int64)timegm(&parts) * 1000;
}
