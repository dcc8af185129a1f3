#include "postgres.h"

#include <math.h>
#include <time.h>

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "facts/json.h"

static const Json absent = {.type = jbvNull};

Json json_of(Jsonb *document) {
    Json value = absent;

    if (document != NULL && !JsonbExtractScalar(&document->root, &value))
        JsonbToJsonbValue(document, &value);
    return value;
}

Jsonb *jsonb_parse(const char *text) {
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
}

Json json_parse(const char *text) {
    return json_of(jsonb_parse(text));
}

bool json_absent(Json value) {
    return value.type == jbvNull;
}

bool json_is_array(Json value) {
    return value.type == jbvBinary && JsonContainerIsArray(value.val.binary.data);
}

bool json_is_object(Json value) {
    return value.type == jbvBinary && JsonContainerIsObject(value.val.binary.data);
}

static Json member(Json object, const char *key, int length) {
    if (!json_is_object(object) ||
        getKeyJsonValueFromContainer(object.val.binary.data, key, length, &object) == NULL)
        return absent;
    return object;
}

Json json_member(Json object, const char *key) {
    return member(object, key, (int)strlen(key));
}

Json json_get(Json from, const char *path) {
    while (*path != '\0') {
        int length = (int)strcspn(path, ".");

        from = member(from, path, length);
        path += length + (path[length] == '.');
    }
    return from;
}

int json_count(Json array) {
    return json_is_array(array) ? (int)JsonContainerSize(array.val.binary.data) : 0;
}

Json json_item(Json array, int index) {
    if (index < 0 || index >= json_count(array))
        return absent;
    return *getIthJsonbValueFromContainer(array.val.binary.data, index);
}

bool json_next(JsonCursor *cursor, Json *item) {
    if (cursor->next >= json_count(cursor->array))
        return false;
    *item = json_item(cursor->array, cursor->next++);
    return true;
}

char *json_text(Json from, const char *path) {
    Json value = json_get(from, path);

    return value.type == jbvString ? pnstrdup(value.val.string.val, value.val.string.len) : "";
}

char *clipped(const char *text, int max_bytes) {
    return pnstrdup(text, pg_encoding_mbcliplen(PG_UTF8, text, (int)strlen(text), max_bytes));
}

char *json_clipped(Json from, const char *path, int max_bytes) {
    return clipped(json_text(from, path), max_bytes);
}

bool json_equals(Json from, const char *path, const char *text) {
    Json value = json_get(from, path);

    return value.type == jbvString && (size_t)value.val.string.len == strlen(text) &&
           memcmp(value.val.string.val, text, value.val.string.len) == 0;
}

bool json_flag(Json from, const char *path) {
    Json value = json_get(from, path);

    return value.type == jbvBool && value.val.boolean;
}

static const char *digits_of(Json value) {
    if (value.type == jbvNumeric)
        return DatumGetCString(
            DirectFunctionCall1(numeric_out, NumericGetDatum(value.val.numeric)));
    return json_text(value, "");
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
