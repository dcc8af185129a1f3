#include "workflows/node.h"

#include "config/document.h"

/* NOLINTNEXTLINE(misc-no-recursion): config_load limits the depth */
static Node copied(yaml_document_t *document, int index) {
    const yaml_node_t *source = yaml_document_get_node(document, index);
    Node node = {0};
    if (source->type == YAML_SCALAR_NODE && !config_node_is_null(source))
        node.text = textf("%s", config_node_text(source).start);
    if (source->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = source->data.sequence.items.start;
             item < source->data.sequence.items.top; item++)
            *APPEND(node.children) = copied(document, *item);
    if (source->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = source->data.mapping.pairs.start;
             pair < source->data.mapping.pairs.top; pair++) {
            Node child = copied(document, pair->value);
            child.key = copied(document, pair->key).text;
            *APPEND(node.children) = child;
        }
    return node;
}

const Node *node_load(Text yaml) {
    yaml_document_t document;
    ConfigResult problems = {0};
    bool loaded = config_load(span_of(yaml), &document, &problems);
    config_result_free(&problems);
    if (!loaded)
        return NULL;
    Node *root = arena_alloc(sizeof *root);
    if (yaml_document_get_root_node(&document))
        *root = copied(&document, 1);
    yaml_document_delete(&document);
    return root;
}

const Node *node_at(const Node *mapping, Text key) {
    if (mapping == NULL)
        return NULL;
    EACH (child, mapping->children)
        if (same(child->key, key))
            return child;
    return NULL;
}

Text node_text(const Node *mapping, Text key) {
    const Node *node = node_at(mapping, key);
    return node && node->text ? node->text : "";
}

Texts node_texts(const Node *node) {
    Texts texts = {0};
    if (node == NULL)
        return texts;
    if (!blank(node->text))
        *APPEND(texts) = node->text;
    EACH (item, node->children)
        if (!blank(item->text))
            *APPEND(texts) = item->text;
    return texts;
}
