#include "json_sealed.h"

#include <stdbool.h>
#include <string.h>

#include "json_text.h"

#define SEALED_DEPTH 3

/* Just past the string that opens here, or at the text's end. */
static char *skip_string(char *at) {
    static const bool special[256] = {['\0'] = true, ['"'] = true, ['\\'] = true};
    for (at++;; at += at[1] ? 2 : 1) {
        while (!special[(unsigned char)*at])
            at++;
        if (*at != '\\')
            return at + (*at == '"');
    }
}

static char *skip_object(char *at) {
    for (int depth = 0; *at;) {
        depth += (*at == '{') - (*at == '}');
        at = *at == '"' ? skip_string(at) : at + 1;
        if (depth == 0)
            break;
    }
    return at;
}

/* A sealed value is a string that begins with NUL, which no parsed string can. */
static json_t *seal(char *start, const char *end) {
    start[-1] = '\0';
    return json_stringn_nocheck(start - 1, (size_t)(end - start) + 1);
}

/* Copies the text with {"part": N} in place of each object to seal, and appends those to `parts`.
 */
static GString *cut_out(char *text, json_t *parts) {
    GString *rest = g_string_new(NULL);
    char *copied = text;
    int objects = 0;
    int arrays = 0;
    for (char *at = text; *at;) {
        if (*at == '{' && objects == SEALED_DEPTH && arrays == 0) {
            g_string_append_len(rest, copied, at - copied);
            g_string_append_printf(rest, "{\"part\":%zu}", json_array_size(parts));
            copied = skip_object(at);
            json_array_append_new(parts, seal(at, copied));
            at = copied;
            continue;
        }
        objects += (*at == '{') - (*at == '}');
        arrays += (*at == '[') - (*at == ']');
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return g_string_append(rest, copied);
}

static void put_back(json_t *object, const json_t *parts, int depth) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *member = json_object_iter_value(at);
        if (depth < SEALED_DEPTH)
            put_back(member, parts, depth + 1);
        else if (json_is_object(member))
            json_object_iter_set(object, at,
                                 json_array_get(parts, (size_t)json_integer_at(member, "part")));
    }
}

json_t *json_sealed_from_bytes(const char *bytes, size_t length) {
    g_autofree char *text = json_storable_text(bytes, length);
    json_auto_t *parts = json_array();
    g_autoptr(GString) rest = cut_out(text, parts);
    json_t *value = json_loads(rest->str, JSON_DECODE_ANY, NULL);
    put_back(value, parts, 1);
    return value;
}

const char *json_sealed_text(const json_t *value) {
    const char *text = json_string_value(value);
    return text && !*text && json_string_length(value) > 0 ? text + 1 : NULL;
}

void json_unseal(json_t *object, const char *key) {
    const char *text = json_sealed_text(json_object_get(object, key));
    if (text)
        json_object_set_new(object, key, json_loads(text, 0, NULL));
}
