#include "postgres.h"

#include "utils/numeric.h"

#include "store/document.h"
#include "store/sql.h"

static JsonNode *add(Document *document, const char *key) {
    return builder_add(document, key, key != NULL ? (int)strlen(key) : 0);
}

Document document_new(void) {
    Document document = builder_new();

    open_object(&document, NULL);
    return document;
}

Json document_json(Document *document) {
    close_object(document);
    return builder_finish(document);
}

Jsonb *document_finish(Document *document) {
    return json_to_jsonb(document_json(document));
}

void open_object(Document *document, const char *key) {
    add(document, key);
    builder_open(document, NODE_OBJECT);
}

void close_object(Document *document) {
    builder_close(document);
}

void open_array(Document *document, const char *key) {
    add(document, key);
    builder_open(document, NODE_ARRAY);
}

void close_array(Document *document) {
    builder_close(document);
}

void put_json(Document *document, const char *key, Json value) {
    node_set(add(document, key), value);
}

void put_text(Document *document, const char *key, Text value) {
    JsonNode *node = add(document, key);

    node->type = NODE_TEXT;
    node->text = value != NULL ? value : "";
    node->count = (int)strlen(node->text);
}

void put_text_if_any(Document *document, const char *key, Text value) {
    if (!blank(value))
        put_text(document, key, value);
}

void put_integer(Document *document, const char *key, int64 value) {
    JsonNode *node = add(document, key);

    node->type = NODE_INTEGER;
    node->integer = value;
}

void put_money(Document *document, const char *key, Money value) {
    JsonNode *node = add(document, key);

    node->type = NODE_NUMERIC;
    node->numeric = DatumGetNumeric(as_money(value).value);
}

void put_flag(Document *document, const char *key, bool value) {
    JsonNode *node = add(document, key);

    node->type = NODE_FLAG;
    node->flag = value;
}

void put_texts(Document *document, const char *key, Texts value) {
    open_array(document, key);
    EACH (word, value)
        put_text(document, NULL, *word);
    close_array(document);
}
