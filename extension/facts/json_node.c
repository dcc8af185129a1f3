#include "postgres.h"

#include "utils/builtins.h"

#include "facts/json_node.h"

#define FIRST_ROOM 64

JsonBuilder builder_new(void) {
    return (JsonBuilder){.stack = palloc(FIRST_ROOM * sizeof(JsonNode)), .room = FIRST_ROOM};
}

void builder_grow(JsonBuilder *builder) {
    builder->room *= 2;
    builder->stack = repalloc(builder->stack, builder->room * sizeof(JsonNode));
}

void builder_open(JsonBuilder *builder, NodeType type) {
    JsonNode *container = &builder->stack[builder->count - 1];

    container->type = type;
    container->count = builder->open;
    builder->open = builder->count - 1;
}

static Json copy_of(const JsonNode *nodes, int count) {
    size_t size = count * sizeof(JsonNode);

    return count == 0 ? NULL : memcpy(palloc(size), nodes, size);
}

void builder_close(JsonBuilder *builder) {
    JsonNode *container = &builder->stack[builder->open];
    int children = builder->count - builder->open - 1;

    builder->count -= children;
    builder->open = container->count;
    container->count = children;
    container->children = copy_of(container + 1, children);
}

Json builder_finish(JsonBuilder *builder) {
    Json root = copy_of(builder->stack, 1);

    pfree(builder->stack);
    return root;
}

void node_set(JsonNode *node, Json value) {
    JsonNode named = value != NULL ? *value : (JsonNode){0};

    named.key = node->key;
    named.key_length = node->key_length;
    *node = named;
}

const char *numeric_digits(Numeric number) {
    return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(number)));
}
