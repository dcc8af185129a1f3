/* A YAML document as plain values. Every function takes NULL as a missing value. */
#ifndef SHIP_WORKFLOWS_NODE_H
#define SHIP_WORKFLOWS_NODE_H

#include "policy/values.h"

typedef struct Node Node;
struct Node {
    Text key;  /* in a mapping */
    Text text; /* of a scalar */
    struct {
        Node *items;
        int count;
    } children;
};

/* NULL if the text is not YAML, or is past the limits that ship.yml has. */
const Node *node_load(Text yaml);
const Node *node_at(const Node *mapping, Text key);
Text node_text(const Node *mapping, Text key); /* never NULL */
Texts node_texts(const Node *node);            /* a list's items, or a scalar as a list of one */

#endif
