#include "postgres.h"

#include <math.h>
#include <time.h>

#include "mb/pg_wchar.h"

#include "facts/json_node.h"

static bool is(Json value, NodeType type) {
    return value != NULL && value->type == type;
}

bool json_absent(Json value) {
    return value == NULL || value->type == NODE_NULL;
}

bool json_is_array(Json value) {
    return is(value, NODE_ARRAY);
}

bool json_is_object(Json value) {
    return is(value, NODE_OBJECT);
}

bool json_is_flag(Json value) {
    return is(value, NODE_FLAG);
}

bool json_is_number(Json value) {
    return is(value, NODE_INTEGER) || is(value, NODE_NUMERIC);
}

bool json_is_text(Json value) {
    return is(value, NODE_TEXT);
}

/* Of two members with one key the last counts, as in jsonb. */
static Json member(Json object, const char *key, int length) {
    for (int i = is(object, NODE_OBJECT) ? object->count - 1 : -1; i >= 0; i--) {
        Json child = &object->children[i];

        if (child->key_length == length && *child->key == *key &&
            memcmp(child->key, key, length) == 0)
            return child;
    }
    return NULL;
}

Json json_member(Json object, const char *key) {
    return member(object, key, (int)strlen(key));
}

Json json_get(Json from, const char *path) {
    while (*path != '\0') {
        const char *end = strchrnul(path, '.');

        from = member(from, path, (int)(end - path));
        path = end + (*end == '.');
    }
    return from;
}

int json_count(Json array) {
    return is(array, NODE_ARRAY) ? array->count : 0;
}

const char *json_key(Json object, int index) {
    return is(object, NODE_OBJECT) && index < object->count ? object->children[index].key : NULL;
}

Json json_item(Json array, int index) {
    return index >= 0 && index < json_count(array) ? &array->children[index] : NULL;
}

bool json_next(JsonCursor *cursor, Json *item) {
    if (cursor->next >= json_count(cursor->array))
        return false;
    *item = json_item(cursor->array, cursor->next++);
    return true;
}

char *json_text(Json from, const char *path) {
    Json value = json_get(from, path);

    return is(value, NODE_TEXT) ? pnstrdup(value->text, value->count) : "";
}

char *clipped(const char *text, int max_bytes) {
    return pnstrdup(text, pg_encoding_mbcliplen(PG_UTF8, text, (int)strlen(text), max_bytes));
}

char *json_clipped(Json from, const char *path, int max_bytes) {
    return clipped(json_text(from, path), max_bytes);
}

bool json_equals(Json from, const char *path, const char *text) {
    Json value = json_get(from, path);

    return is(value, NODE_TEXT) && strcmp(value->text, text) == 0;
}

bool json_flag(Json from, const char *path) {
    Json value = json_get(from, path);

    return is(value, NODE_FLAG) && value->flag;
}

static const char *digits_of(Json value) {
    return is(value, NODE_NUMERIC) ? numeric_digits(value->numeric) : json_text(value, "");
}

int64 json_integer(Json from, const char *path) {
    Json value = json_get(from, path);

    return is(value, NODE_INTEGER) ? value->integer : strtoll(digits_of(value), NULL, 10);
}

double json_number(Json from, const char *path) {
    Json value = json_get(from, path);
    double number =
        is(value, NODE_INTEGER) ? (double)value->integer : strtod(digits_of(value), NULL);

    return isfinite(number) ? number : 0;
}

int64 json_time(Json from, const char *path) {
    struct tm parts = {0};

    if (strptime(json_text(from, path), "%Y-%m-%dT%H:%M:%S", &parts) == NULL)
        return 0;
    return (int64)timegm(&parts) * 1000;
}
