/* Writes the table of keys as a JSON Schema. */
#include <stdio.h>

#include "config/config.h"
#include "config/keys.h"
#include "text/buffer.h"

static void add_number(Buffer *out, const char *keyword, int number) {
    char member[64];
    (void)snprintf(member, sizeof member, ",\"%s\":%d", keyword, number);
    buffer_add_text(out, member);
}

static void add_pattern(Buffer *out, const ConfigKey *key) {
    buffer_add_text(out, ",\"pattern\":\"^");
    if (key->folder) {
        buffer_add_text(out, "(\\\\"); /* the folder starts with a dot */
        buffer_add_text(out, key->folder);
        buffer_add_text(out, ")?");
    }
    buffer_add_text(out, "[A-Za-z0-9][A-Za-z0-9");
    for (const char *c = key->punctuation; *c; c++) {
        buffer_add_text(out, ascii_among(*c, "[]") ? "\\\\" : "");
        buffer_add_char(out, *c);
    }
    buffer_add_text(out, "]*$\"");
}

static void add_constraints(Buffer *out, const ConfigKey *key) {
    static const char *const types[] = {
        [CONFIG_SECTION] = "\"object\"",        [CONFIG_VERSION] = "\"integer\"",
        [CONFIG_FLAG] = "\"boolean\"",          [CONFIG_COUNT] = "\"integer\"",
        [CONFIG_DOLLARS] = "\"number\"",        [CONFIG_TOKEN] = "\"string\"",
        [CONFIG_TEXT] = "\"string\"",           [CONFIG_LIST] = "\"array\",\"string\"",
        [CONFIG_RULES] = "\"array\",\"object\""};
    buffer_add_text(out, ",\"type\":[");
    buffer_add_text(out, types[key->type]);
    buffer_add_text(out, ",\"null\"]");
    if (key->type == CONFIG_VERSION)
        buffer_add_text(out, ",\"enum\":[1,null]");
    if (key->type == CONFIG_COUNT || key->type == CONFIG_DOLLARS) {
        add_number(out, "minimum", key->least);
        add_number(out, "maximum", key->most);
    }
    if (key->type == CONFIG_TOKEN || key->type == CONFIG_TEXT)
        add_number(out, "maxLength", key->most);
    if (key->type == CONFIG_TOKEN)
        add_pattern(out, key);
    if (key->type == CONFIG_LIST) {
        buffer_add_text(out, ",\"items\":{\"type\":\"string\",\"minLength\":1");
        add_number(out, "maxLength", key->most);
        buffer_add_char(out, '}');
    }
}

static void add_dependencies(Buffer *out, const ConfigKey *keys) {
    buffer_add_text(out, ",\"dependencies\":{");
    for (size_t i = 1; keys[i].name; i++) {
        buffer_add_text(out, i > 1 ? "," : "");
        buffer_add_json(out, span_of(keys[i].name));
        buffer_add_text(out, ":[");
        buffer_add_json(out, span_of(keys[0].name));
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, '}');
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the table */
static void add_key(Buffer *out, const ConfigKey *key) {
    buffer_add_text(out, "\"description\":");
    buffer_add_json(out, span_of(key->about));
    add_constraints(out, key);
    if (key->fallback) {
        buffer_add_text(out, ",\"default\":");
        buffer_add_text(out, key->fallback);
    }
    if (key->dropped)
        buffer_add_text(out, ",\"deprecated\":true");
    if (!key->keys)
        return;
    if (key->type == CONFIG_RULES) {
        buffer_add_text(out, ",\"items\":{\"minProperties\":1,");
        add_key(out, &(ConfigKey){.about = "One rule.", .keys = key->keys});
        buffer_add_char(out, '}');
    }
    if (key->keys[0].required)
        add_dependencies(out, key->keys);
    buffer_add_text(
        out,
        ",\"additionalProperties\":false,\"patternProperties\":{\"^(x-|[$]schema$|<<$)\":{}},\"properties\":{");
    for (const ConfigKey *member = key->keys; member->name; member++) {
        buffer_add_text(out, member > key->keys ? "," : "");
        buffer_add_json(out, span_of(member->name));
        buffer_add_text(out, ":{");
        add_key(out, member);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
}
/* NOLINTEND(misc-no-recursion) */

char *config_schema(void) {
    Buffer out = {0};
    buffer_add_text(
        &out, "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"ship.yml\",");
    add_key(&out, &config_root);
    buffer_add_char(&out, '}');
    return buffer_finish(&out);
}
