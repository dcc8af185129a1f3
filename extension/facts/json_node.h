/* What a Json points to, and how one is built. Readers need only facts/json.h. */
#ifndef SHIP_FACTS_JSON_NODE_H
#define SHIP_FACTS_JSON_NODE_H

#include "facts/json.h"

typedef enum NodeType {
    NODE_NULL,
    NODE_FLAG,
    NODE_INTEGER,
    NODE_NUMERIC,
    NODE_TEXT,
    NODE_ARRAY,
    NODE_OBJECT
} NodeType;

/* Keys and texts end with NUL. */
typedef struct JsonNode {
    const char *key; /* NULL outside an object */
    int key_length;
    int count; /* of a text's bytes, or of children */
    NodeType type;
    union {
        bool flag;
        int64 integer;
        Numeric numeric;
        const char *text;
        const struct JsonNode *children;
    };
} JsonNode;

/* The containers that are still open, each followed by its children so far. */
typedef struct JsonBuilder {
    JsonNode *stack;
    int count, room;
    int open; /* the innermost container's place. Its count holds the place of the one around it. */
} JsonBuilder;

JsonBuilder builder_new(void);
void builder_grow(JsonBuilder *builder);

/* The node is valid until the next call. */
static inline JsonNode *builder_add(JsonBuilder *builder, const char *key, int key_length) {
    JsonNode *node = NULL;

    if (builder->count == builder->room)
        builder_grow(builder);
    node = &builder->stack[builder->count++];
    *node = (JsonNode){.key = key, .key_length = key_length};
    return node;
}

/* Makes the node that was added last an array or an object, and adds later ones to it. */
void builder_open(JsonBuilder *builder, NodeType type);
void builder_close(JsonBuilder *builder);
Json builder_finish(JsonBuilder *builder);

/* Gives the node a value, and keeps its key. */
void node_set(JsonNode *node, Json value);

const char *numeric_digits(Numeric number);

#endif
