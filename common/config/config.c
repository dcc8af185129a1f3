/* Walks the table of keys and the YAML document together. */
#include "config/config.h"

#include <stdio.h>
#include <string.h>

#include "config/notes.h"
#include "config/value.h"

/* NOLINTBEGIN(misc-no-recursion): config_load bounds the depth and refuses cycles */

/* The value of each of a section's keys, in the table's order. */
typedef struct Values {
    const yaml_node_t *of[CONFIG_MAX_SECTION_KEYS];
} Values;

static const yaml_node_t *node_at(ConfigReader *reader, int index) {
    return yaml_document_get_node(&reader->document, index);
}

static const char *dot_after(const ConfigSetting *section) {
    return section->path[0] ? "." : "";
}

static bool mentions_checkpoint(ConfigReader *reader, const yaml_node_t *node) {
    if (node->type == YAML_SCALAR_NODE)
        return span_has(config_node_text(node), "checkpoint");
    if (node->type != YAML_MAPPING_NODE)
        return false;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
        if (mentions_checkpoint(reader, node_at(reader, pair->key)) ||
            mentions_checkpoint(reader, node_at(reader, pair->value)))
            return true;
    return false;
}

static void warn_unknown(ConfigReader *reader, const ConfigSetting *section,
                         const yaml_node_pair_t *pair) {
    const yaml_node_t *name_node = node_at(reader, pair->key);
    Span name = config_node_text(name_node);
    char nearest[64] = "";
    char advice[96] = "";
    /* By convention, such keys exist to hold anchors or to guide an editor. */
    if (span_like(name, WORDS("x-*", "$schema")))
        return;
    if (config_key_suggest(section->key, name, nearest, sizeof nearest))
        (void)snprintf(advice, sizeof advice, "; did you mean \"%s\"?", nearest);
    bool loses_hold = (advice[0] && span_ends(span_of(nearest), "checkpoint")) ||
                      mentions_checkpoint(reader, name_node) ||
                      mentions_checkpoint(reader, node_at(reader, pair->value));
    ConfigExcerpt shown = config_excerpt(name);
    config_warn(&reader->result, config_node_line(name_node),
                "unknown key \"%s%s%s\" is ignored%s%s", section->path, dot_after(section),
                shown.text, loses_hold ? ", so it sets NO checkpoint" : "", advice);
}

static bool gather_pair(ConfigReader *reader, const ConfigSetting *section,
                        const yaml_node_pair_t *pair, Values *values) {
    const yaml_node_t *name_node = node_at(reader, pair->key);
    Span name = config_node_text(name_node);
    size_t line = config_node_line(name_node);
    if (span_starts(name, NO_BREAK_SPACE))
        return config_fail(&reader->result, line,
                           "this line is indented with no-break spaces; YAML needs plain spaces");
    const ConfigKey *key = config_key_named(section->key, span_trim(name));
    /* A rule without one of its keys would match more than was meant. */
    if (!key && section->key->type == CONFIG_RULES) {
        ConfigExcerpt shown = config_excerpt(name);
        return config_fail(
            &reader->result, line,
            "a rule under %s has no key \"%s\"; use author, label, base, draft or requested",
            section->path, shown.text);
    }
    if (!key) {
        warn_unknown(reader, section, pair);
        return true;
    }
    const yaml_node_t **value = &values->of[key - section->key->keys];
    if (*value)
        return config_fail(&reader->result, line, "duplicate key \"%s%s%s\"; keep one of them",
                           section->path, dot_after(section), key->name);
    if (strcmp(name.start, key->name) != 0) {
        ConfigExcerpt shown = config_excerpt(name);
        config_warn(&reader->result, line, "\"%s\" is read as \"%s\"", shown.text, key->name);
    }
    *value = node_at(reader, pair->value);
    return true;
}

static bool gather(ConfigReader *reader, const ConfigSetting *section, const yaml_node_t *mapping,
                   Values *values);

/* A merge key fills in what is not set yet, so own keys and earlier merges win. */
static bool merge(ConfigReader *reader, const ConfigSetting *section, const yaml_node_t *source,
                  Values *values) {
    if (source->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = source->data.sequence.items.start;
             item < source->data.sequence.items.top; item++)
            if (!merge(reader, section, node_at(reader, *item), values))
                return false;
        return true;
    }
    if (source->type != YAML_MAPPING_NODE)
        return config_fail(&reader->result, config_node_line(source),
                           "\"<<\" needs a mapping, or an alias of one such as *defaults");
    Values merged = {0};
    if (!gather(reader, section, source, &merged))
        return false;
    for (size_t i = 0; i < CONFIG_MAX_SECTION_KEYS; i++)
        if (!values->of[i])
            values->of[i] = merged.of[i];
    return true;
}

static bool is_merge(ConfigReader *reader, const yaml_node_pair_t *pair) {
    return span_is(config_node_text(node_at(reader, pair->key)), "<<");
}

static bool gather(ConfigReader *reader, const ConfigSetting *section, const yaml_node_t *mapping,
                   Values *values) {
    const yaml_node_pair_t *first = mapping->data.mapping.pairs.start;
    const yaml_node_pair_t *end = mapping->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = first; pair < end; pair++)
        if (!is_merge(reader, pair) && !gather_pair(reader, section, pair, values))
            return false;
    for (const yaml_node_pair_t *pair = first; pair < end; pair++)
        if (is_merge(reader, pair) && !merge(reader, section, node_at(reader, pair->value), values))
            return false;
    return true;
}

/* A section without its required key is null, unless it sets something that needs that key. */
static bool write_absent_section(ConfigReader *reader, const ConfigSetting *section,
                                 const Values *values) {
    const ConfigKey *keys = section->key->keys;
    for (size_t i = 0; keys[i].name; i++)
        if (!config_node_is_null(values->of[i]))
            return config_fail(&reader->result, config_node_line(values->of[i]), "%s needs %s",
                               section->path, keys[0].name);
    buffer_add_text(&reader->json, "null");
    return true;
}

static bool drop(ConfigReader *reader, const ConfigSetting *setting) {
    size_t length = reader->json.length;
    if (config_node_is_null(setting->node))
        return true;
    config_warn(&reader->result, config_node_line(setting->node), "%s is dropped: %s",
                setting->path, setting->key->dropped);
    bool valid = config_write_value(reader, setting);
    reader->json.length = length;
    return valid;
}

static bool write_section(ConfigReader *reader, const ConfigSetting *section);
static bool write_members(ConfigReader *reader, const ConfigSetting *section, const Values *values);

static bool is_empty(const yaml_node_t *node) {
    return config_node_is_null(node) ||
           (node->type == YAML_SEQUENCE_NODE &&
            node->data.sequence.items.start == node->data.sequence.items.top);
}

static bool write_rule(ConfigReader *reader, const ConfigSetting *rule) {
    Values values = {0};
    size_t given = 0;
    if (rule->node->type != YAML_MAPPING_NODE)
        return config_reject_value(reader, rule, "a list of rules, such as \"- author: writers\"");
    if (!gather(reader, rule, rule->node, &values))
        return false;
    for (size_t i = 0; rule->key->keys[i].name; i++) {
        given += values.of[i] != NULL;
        if (values.of[i] && is_empty(values.of[i]))
            return config_fail(&reader->result, config_node_line(values.of[i]),
                               "%s.%s is empty; give it a value, or remove it", rule->path,
                               rule->key->keys[i].name);
    }
    return given > 0 ? write_members(reader, rule, &values)
                     : config_fail(&reader->result, config_node_line(rule->node),
                                   "a rule under %s is empty", rule->path);
}

/* One rule stands for a list of one. */
static bool write_rules(ConfigReader *reader, const ConfigSetting *rules) {
    const yaml_node_t *list = rules->node;
    bool valid = true;
    if (!list || config_node_is_null(list))
        return config_write_value(reader, rules);
    buffer_add_char(&reader->json, '[');
    if (list->type == YAML_SEQUENCE_NODE) {
        ConfigSetting rule = *rules;
        for (const yaml_node_item_t *at = list->data.sequence.items.start;
             valid && at < list->data.sequence.items.top; at++) {
            buffer_add_text(&reader->json, at > list->data.sequence.items.start ? "," : "");
            rule.node = node_at(reader, *at);
            valid = write_rule(reader, &rule);
        }
    } else {
        valid = write_rule(reader, rules);
    }
    buffer_add_char(&reader->json, ']');
    return valid;
}

static bool write_member(ConfigReader *reader, const ConfigSetting *member) {
    if (member->key->dropped)
        return drop(reader, member);
    if (!member->node && reader->view == CONFIG_AS_WRITTEN)
        return true;
    if (!span_ends(buffer_span(&reader->json), "{"))
        buffer_add_char(&reader->json, ',');
    buffer_add_json(&reader->json, span_of(member->key->name));
    buffer_add_char(&reader->json, ':');
    if (member->key->type == CONFIG_RULES)
        return write_rules(reader, member);
    return member->key->keys ? write_section(reader, member) : config_write_value(reader, member);
}

static bool is_blank(const yaml_node_t *node) {
    return !node || config_node_is_null(node) ||
           (node->type == YAML_SCALAR_NODE && span_trim(config_node_text(node)).length == 0);
}

static bool write_section(ConfigReader *reader, const ConfigSetting *section) {
    const ConfigKey *keys = section->key->keys;
    Values values = {0};
    if (section->node && !config_node_is_null(section->node)) {
        if (section->node->type != YAML_MAPPING_NODE)
            return config_reject_value(reader, section, "a mapping of keys to values");
        if (!gather(reader, section, section->node, &values))
            return false;
    }
    if (keys[0].required && is_blank(values.of[0]))
        return write_absent_section(reader, section, &values);
    return write_members(reader, section, &values);
}

static bool write_members(ConfigReader *reader, const ConfigSetting *section,
                          const Values *values) {
    const ConfigKey *keys = section->key->keys;
    buffer_add_char(&reader->json, '{');
    for (size_t i = 0; keys[i].name; i++) {
        ConfigSetting member = {.key = &keys[i], .node = values->of[i]};
        (void)snprintf(member.path, sizeof member.path, "%.32s%s%.30s", section->path,
                       dot_after(section), keys[i].name);
        if (!write_member(reader, &member))
            return false;
    }
    buffer_add_char(&reader->json, '}');
    return true;
}

/* NOLINTEND(misc-no-recursion) */

ConfigResult config_read(const char *text, size_t length, ConfigView view) {
    ConfigReader reader = {.view = view};
    if (!config_load((Span){length ? text : "", length}, &reader.document, &reader.result))
        return reader.result;
    ConfigSetting root = {&config_root, yaml_document_get_root_node(&reader.document), ""};
    if (write_section(&reader, &root))
        reader.result.json = buffer_finish(&reader.json);
    if (!reader.result.json)
        config_fail(&reader.result, 1, "out of memory");
    buffer_discard(&reader.json);
    yaml_document_delete(&reader.document);
    return reader.result;
}
