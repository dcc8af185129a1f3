#include "config/document.h"

#include "config/notes.h"

#define MAX_DEPTH 32
#define MAX_NODES 10000
#define MAX_ANCHORS 200
#define MAX_EXPANDED_BYTES ((size_t)1024 * 1024)

typedef struct Extent {
    size_t depth;
    size_t nodes;
    size_t anchors;
    size_t bytes;
    size_t documents;
} Extent;

size_t config_node_line(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

Span config_node_text(const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE)
        return span_of("");
    return (Span){(const char *)node->data.scalar.value, node->data.scalar.length};
}

static bool spells_null(Span text) {
    return span_is_any(text, WORDS("", "~", "null"));
}

bool config_node_is_null(const yaml_node_t *node) {
    return !node ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            spells_null(config_node_text(node)));
}

static Span line_at(Span text, size_t index) {
    Span line = span_of("");
    for (size_t i = 0; i <= index; i++)
        if (!span_take_line(&text, &line))
            return span_of("");
    return line;
}

static size_t filled_line_before(Span text, size_t limit) {
    size_t found = limit;
    Span line;
    for (size_t number = 1; number < limit && span_take_line(&text, &line); number++)
        if (span_trim(line).length > 0 && !span_starts(span_trim(line), "#"))
            found = number;
    return found;
}

/* What editors and pasting leave behind, which libyaml's own messages do not name. */
static const char *stray_character(Span line) {
    if (span_like(line, WORDS(NO_BREAK_SPACE "*", "*:" NO_BREAK_SPACE "*")))
        return "this line has a no-break space; YAML needs plain spaces";
    if (span_starts(line, "```"))
        return "this line is a Markdown code fence; remove it";
    if (span_has(span_take_while(&line, ascii_space), "\t"))
        return "this line is indented with a tab; YAML needs spaces";
    return NULL;
}

static bool fail_to_parse(const yaml_parser_t *parser, Span text, ConfigResult *result) {
    size_t line = parser->problem_mark.line + 1;
    if (!parser->problem)
        return config_fail(result, line, "out of memory");
    if (parser->error == YAML_READER_ERROR)
        return config_fail(result, span_count(span_first(text, parser->problem_offset), "\n") + 1,
                           "%s; save the file as plain text in UTF-8", parser->problem);
    /* libyaml often notices a fault only on the next line that holds something. */
    const size_t suspects[] = {line, filled_line_before(text, line)};
    for (size_t i = 0; i < 2; i++) {
        const char *cause = stray_character(line_at(text, suspects[i] - 1));
        if (cause)
            return config_fail(result, suspects[i], "%s", cause);
    }
    if (parser->context)
        return config_fail(result, line, "invalid YAML: %s (%s on line %zu)", parser->problem,
                           parser->context, parser->context_mark.line + 1);
    return config_fail(result, line, "invalid YAML: %s", parser->problem);
}

static bool measure_event(const yaml_event_t *event, Extent *extent, ConfigResult *result) {
    size_t line = event->start_mark.line + 1;
    bool has_content = true;
    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
        extent->depth++;
        extent->anchors += event->data.mapping_start.anchor != NULL;
        break;
    case YAML_SEQUENCE_START_EVENT:
        extent->depth++;
        extent->anchors += event->data.sequence_start.anchor != NULL;
        break;
    case YAML_SCALAR_EVENT:
        extent->anchors += event->data.scalar.anchor != NULL;
        has_content = event->data.scalar.length > 0;
        break;
    case YAML_ALIAS_EVENT:
        break;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        extent->depth--;
        return true;
    case YAML_DOCUMENT_START_EVENT:
        extent->documents++;
        return true;
    default:
        return true;
    }
    if (extent->documents > 1 && has_content)
        return config_fail(result, line,
                           "a second YAML document starts here; remove the \"---\" above it");
    if (extent->depth > MAX_DEPTH)
        return config_fail(result, line, "nesting is deeper than %d levels", MAX_DEPTH);
    if (extent->anchors > MAX_ANCHORS)
        return config_fail(result, line, "there are more than %d anchors", MAX_ANCHORS);
    if (++extent->nodes > MAX_NODES)
        return config_fail(result, line, "there are more than %d keys and values", MAX_NODES);
    return true;
}

/* libyaml takes quadratic time over deep nesting and many anchors, so look before loading. */
static bool measure_stream(yaml_parser_t *parser, ConfigResult *result) {
    Extent extent = {0};
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return false;
        bool ended = event.type == YAML_STREAM_END_EVENT;
        bool fits = measure_event(&event, &extent, result);
        yaml_event_delete(&event);
        if (ended || !fits)
            return fits;
    }
}

/* Loads the document, or with none to load into only measures it. */
static bool run_parser(Span text, yaml_document_t *document, ConfigResult *result) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return config_fail(result, 1, "out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.start, text.length);
    bool done = document ? yaml_parser_load(&parser, document) : measure_stream(&parser, result);
    if (parser.error != YAML_NO_ERROR)
        fail_to_parse(&parser, text, result);
    yaml_parser_delete(&parser);
    return done;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool expansion_fits(yaml_document_t *document, int index, Extent *extent) {
    const yaml_node_t *node = yaml_document_get_node(document, index);
    extent->bytes += config_node_text(node).length;
    bool fits = ++extent->nodes <= MAX_NODES && extent->depth <= MAX_DEPTH &&
                extent->bytes <= MAX_EXPANDED_BYTES;
    extent->depth++;
    if (node->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             fits && item < node->data.sequence.items.top; item++)
            fits = expansion_fits(document, *item, extent);
    if (node->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             fits && pair < node->data.mapping.pairs.top; pair++)
            fits = expansion_fits(document, pair->key, extent) &&
                   expansion_fits(document, pair->value, extent);
    extent->depth--;
    return fits;
}

bool config_load(Span text, yaml_document_t *document, ConfigResult *result) {
    if (text.length > CONFIG_MAX_BYTES)
        return config_fail(result, 1, "the file is larger than %zu KiB", CONFIG_MAX_BYTES / 1024);
    if (!run_parser(text, NULL, result) || !run_parser(text, document, result))
        return false;
    Extent extent = {0};
    if (!yaml_document_get_root_node(document) || expansion_fits(document, 1, &extent))
        return true;
    yaml_document_delete(document);
    return config_fail(
        result, 1,
        "aliases refer to themselves, or expand to more than %d values, %d levels or 1 MiB",
        MAX_NODES, MAX_DEPTH);
}
