/*
 * Text to Json, at a tenth of the cost of going through jsonb. It reads the structure, plain
 * strings and integers. The server's parser reads every other token, and names every fault.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "facts/json_node.h"

#define SAFE_DIGITS 18

typedef struct Parser {
    const char *original;
    char *at; /* in a copy, in which strings are ended in place */
    JsonBuilder builder;
} Parser;

Jsonb *jsonb_parse(const char *text) {
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
}

static void refuse(const Parser *parser) {
    jsonb_parse(parser->original);
    elog(ERROR, "could not parse JSON that the server accepts");
}

static char peek(Parser *parser) {
    while (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\r' || *parser->at == '\t')
        parser->at++;
    return *parser->at;
}

static inline bool take(Parser *parser, char wanted) {
    bool found = *parser->at == wanted || peek(parser) == wanted;

    parser->at += found;
    return found;
}

static void ask_server(Parser *parser, const char *start, JsonNode *node) {
    if (parser->at == start)
        refuse(parser);
    node_set(node, json_of(jsonb_parse(pnstrdup(start, parser->at - start))));
}

/* The opening quote has been taken. */
static inline void read_string(Parser *parser, JsonNode *node) {
    static const bool special[256] = {[0 ... 31] = true, ['"'] = true, ['\\'] = true};
    char *start = parser->at;
    char *end = start;

    while (!special[(unsigned char)*end])
        end++;
    if (*end == '"') {
        *end = '\0';
        parser->at = end + 1;
        node->type = NODE_TEXT;
        node->text = start;
        node->count = (int)(end - start);
        return;
    }
    for (; *end != '"'; end += *end == '\\' && end[1] != '\0' ? 2 : 1)
        if (*end == '\0')
            refuse(parser);
    parser->at = end + 1;
    ask_server(parser, start - 1, node);
}

static void read_number(Parser *parser, JsonNode *node) {
    char *start = parser->at;
    int64 value = 0;

    for (; *parser->at >= '0' && *parser->at <= '9' && parser->at - start < SAFE_DIGITS;
         parser->at++)
        value = value * 10 + (*parser->at - '0');
    if (parser->at > start && (*start != '0' || parser->at == start + 1) &&
        strchr(",}]", *parser->at) != NULL) {
        node->type = NODE_INTEGER;
        node->integer = value;
        return;
    }
    parser->at += strspn(parser->at, "0123456789+-.eE");
    ask_server(parser, start, node);
}

static inline bool take_word(Parser *parser, const char *word) {
    bool found = *parser->at == *word && strncmp(parser->at, word, strlen(word)) == 0;

    if (found)
        parser->at += strlen(word);
    return found;
}

static void read_value(Parser *parser, const char *key, int key_length);

static void read_container(Parser *parser, NodeType type, char closer) {
    check_stack_depth();
    builder_open(&parser->builder, type);
    for (bool first = true; !take(parser, closer); first = false) {
        JsonNode key = {0};

        if (!first && !take(parser, ','))
            refuse(parser);
        if (type == NODE_OBJECT) {
            if (!take(parser, '"'))
                refuse(parser);
            read_string(parser, &key);
            if (!take(parser, ':'))
                refuse(parser);
        }
        read_value(parser, key.text, key.count);
    }
    builder_close(&parser->builder);
}

static void read_value(Parser *parser, const char *key, int key_length) {
    JsonNode *node = builder_add(&parser->builder, key, key_length);
    char first = peek(parser);

    if (first == '"') {
        parser->at++;
        read_string(parser, node);
    } else if (first == '{' || first == '[') {
        parser->at++;
        read_container(parser, first == '{' ? NODE_OBJECT : NODE_ARRAY, first == '{' ? '}' : ']');
    } else if (take_word(parser, "true") || take_word(parser, "false")) {
        node->type = NODE_FLAG;
        node->flag = first == 't';
    } else if (!take_word(parser, "null")) {
        read_number(parser, node);
    }
}

Json json_parse(const char *text) {
    Parser parser = {text, pstrdup(text), builder_new()};

    read_value(&parser, NULL, 0);
    if (peek(&parser) != '\0')
        refuse(&parser);
    return builder_finish(&parser.builder);
}
