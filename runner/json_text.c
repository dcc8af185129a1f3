#include "json_text.h"

#include <stdbool.h>
#include <string.h>

#include "json_sealed.h"
#include "secrets.h"

#define ESCAPE_LENGTH 6

/* The code unit of the \uXXXX at this place, or -1. */
static int escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

static void replace_bad_escapes(char *text) {
    static const char replacement[ESCAPE_LENGTH] = {'\\', 'u', 'f', 'f', 'f', 'd'};
    for (char *at = strchr(text, '\\'); at && at[1]; at = strchr(at + 2, '\\')) {
        int unit = escaped_unit(at);
        if ((unit & ~0x3ff) == 0xd800 && (escaped_unit(at + ESCAPE_LENGTH) & ~0x3ff) == 0xdc00)
            at += ESCAPE_LENGTH;
        else if (unit == 0 || (unit & ~0x7ff) == 0xd800)
            memcpy(at, replacement, sizeof replacement);
    }
}

char *json_storable_text(const char *bytes, size_t length) {
    char *text = g_utf8_make_valid(length ? bytes : "", (gssize)length);
    replace_bad_escapes(text);
    return text;
}

json_t *json_from_bytes(const char *bytes, size_t length) {
    g_autofree char *text = json_storable_text(bytes, length);
    return json_loads(text, JSON_DECODE_ANY, NULL);
}

json_t *json_string_from_bytes(const char *bytes, size_t length) {
    g_autofree char *text = g_utf8_make_valid(length ? bytes : "", (gssize)length);
    return json_string_nocheck(text);
}

static bool is_plain(const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isprint(bytes[i]) || bytes[i] == '"' || bytes[i] == '\\')
            return false;
    return true;
}

static void append_escaped(GString *text, const char *string) {
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(text, '\\');
        if (*at == '\n')
            g_string_append(text, "\\n");
        else if ((unsigned char)*at < ' ')
            g_string_append_printf(text, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(text, *at);
    }
}

/* Escaping would hide a secret from the search of the whole text, so it always redacts first. */
static void append_string(GString *text, const char *bytes, size_t length, bool redact) {
    g_string_append_c(text, '"');
    if (!redact && is_plain(bytes, length)) {
        g_string_append_len(text, bytes, (gssize)length);
    } else {
        g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
        g_autofree char *redacted = secrets_redact(valid);
        append_escaped(text, redacted);
    }
    g_string_append_c(text, '"');
}

static void append_value(GString *text, const json_t *value, bool redact);

/* Only a string with an escape can hide a secret from the search of the whole text. */
static void append_sealed(GString *text, const char *sealed, bool redact) {
    if (redact) {
        json_auto_t *parsed = json_loads(sealed, 0, NULL);
        append_value(text, parsed, true);
        return;
    }
    const char *end = sealed + strlen(sealed);
    for (const char *escape; (escape = strchr(sealed, '\\'));) {
        const char *quote = memrchr(sealed, '"', (size_t)(escape - sealed));
        json_error_t read;
        json_auto_t *string = quote ? json_loadb(quote, (size_t)(end - quote),
                                                 JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &read)
                                    : NULL;
        if (!string)
            break;
        g_string_append_len(text, sealed, quote - sealed);
        append_value(text, string, false);
        sealed = quote + read.position;
    }
    g_string_append_len(text, sealed, end - sealed);
}

static void append_object(GString *text, const json_t *object, bool redact) {
    const char *key;
    json_t *member;
    bool first = true;
    g_string_append_c(text, '{');
    json_object_foreach ((json_t *)object, key, member) {
        if (!first)
            g_string_append_c(text, ',');
        first = false;
        append_string(text, key, strlen(key), redact);
        g_string_append_c(text, ':');
        append_value(text, member, redact);
    }
    g_string_append_c(text, '}');
}

static void append_array(GString *text, const json_t *array, bool redact) {
    g_string_append_c(text, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        append_value(text, json_array_get(array, i), redact);
    }
    g_string_append_c(text, ']');
}

static void append_value(GString *text, const json_t *value, bool redact) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        append_object(text, value, redact);
        break;
    case JSON_ARRAY:
        append_array(text, value, redact);
        break;
    case JSON_STRING:
        if (json_sealed_text(value))
            append_sealed(text, json_sealed_text(value), redact);
        else
            append_string(text, json_string_value(value), json_string_length(value), redact);
        break;
    case JSON_INTEGER:
        g_snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        g_string_append(text, number);
        break;
    case JSON_REAL:
        /* Fifteen digits keep a cost of 0.1 from becoming 0.10000000000000001. */
        g_string_append(text,
                        g_ascii_formatd(number, sizeof number, "%.15g", json_real_value(value)));
        break;
    case JSON_TRUE:
        g_string_append(text, "true");
        break;
    case JSON_FALSE:
        g_string_append(text, "false");
        break;
    case JSON_NULL:
        g_string_append(text, "null");
        break;
    }
}

void json_append_clean(GString *text, const json_t *value) {
    size_t start = text->len;
    append_value(text, value, false);
    if (secrets_appear_in(text->str + start, text->len - start))
        append_value(g_string_truncate(text, start), value, true);
}

json_t *json_at(const json_t *value, const char *path) {
    while (value && *path) {
        size_t length = strcspn(path, ".");
        char step[128];
        g_strlcpy(step, path, MIN(length + 1, sizeof step));
        value = json_is_array(value) && g_ascii_isdigit(*step)
                    ? json_array_get(value, g_ascii_strtoull(step, NULL, 10))
                    : json_object_get(value, step);
        path += length + (path[length] == '.');
    }
    return (json_t *)value;
}

const char *json_text_at(const json_t *value, const char *path) {
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "";
}

json_int_t json_integer_at(const json_t *value, const char *path) {
    return json_integer_value(json_at(value, path));
}
