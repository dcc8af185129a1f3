#include "agent/pick.h"

#include <glib.h>

static json_t *step_into(const json_t *values, const char *key) {
    json_t *next = json_array();
    size_t i;
    json_t *value;
    json_array_foreach (values, i, value) {
        if (g_str_equal(key, "*"))
            json_array_extend(next, value);
        else
            json_array_append(next, json_at(value, key));
    }
    return next;
}

static json_t *follow(json_t *value, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path ? path : "", ".", -1);
    json_t *values = json_array();
    json_array_append(values, value);
    for (char **key = keys; *key; key++) {
        json_t *next = step_into(values, *key);
        json_decref(values);
        values = next;
    }
    return values;
}

json_t *pick_all(json_t *value, const json_t *paths) {
    json_t *found = json_array();
    size_t i;
    json_t *path;
    json_array_foreach (paths, i, path) {
        json_auto_t *values = follow(value, json_string_value(path));
        json_array_extend(found, values);
    }
    return found;
}

const char *pick_text(json_t *value, const char *path) {
    return json_string_value(json_at(value, path));
}
