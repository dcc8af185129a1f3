/* Stores the policy's structs as jsonb, by a table of their fields. Zero values are left out. */
#ifndef SHIP_STORE_SHAPE_H
#define SHIP_STORE_SHAPE_H

#include "store/document.h"

typedef enum FieldType {
    FIELD_FLAG,
    FIELD_INT,
    FIELD_INT64,
    FIELD_MONEY,
    FIELD_TEXT,
    FIELD_ENUM,
    FIELD_TEXTS,
    FIELD_STRUCT,
    FIELD_MANY
} FieldType;

typedef struct Field Field;

struct Field {
    const char *key; /* NULL ends a shape */
    FieldType type;
    size_t offset;
    size_t size;              /* of the struct, or of one item */
    const Field *shape;       /* for a struct or its items */
    const char *const *names; /* for an enum */
};

void put_fields(Document *document, const Field *shape, const void *from);
void put_struct(Document *document, const char *key, const Field *shape, const void *from);
Json shape_encode(const Field *shape, const void *from);

/* Sets the fields that the JSON has, and leaves the rest. */
void shape_decode(const Field *shape, Json json, void *into);

/* The index of `name`, or 0. */
int enum_named(const char *const *names, Text name);

extern const Field state_shape[];
/* The part of the state that columns hold, because SQL may change it. */
extern const Field standing_shape[];
extern const Field event_shape[];
extern const Field limits_shape[];

#endif
