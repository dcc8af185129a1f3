#include "postgres.h"

#include "utils/numeric.h"

#include "store/document.h"
#include "store/sql.h"

static JsonbValue string_of(Text text) {
    if (text == NULL)
        text = "";
    return (JsonbValue){.type = jbvString, .val.string = {(int)strlen(text), (char *)text}};
}

static void put_key(Document *document, const char *key) {
    JsonbValue name = string_of(key);

    if (key != NULL)
        pushJsonbValue(&document->parser, WJB_KEY, &name);
}

Document document_new(void) {
    Document document = {NULL};

    open_object(&document, NULL);
    return document;
}

Jsonb *document_finish(Document *document) {
    return JsonbValueToJsonb(pushJsonbValue(&document->parser, WJB_END_OBJECT, NULL));
}

void open_object(Document *document, const char *key) {
    put_key(document, key);
    pushJsonbValue(&document->parser, WJB_BEGIN_OBJECT, NULL);
}

void close_object(Document *document) {
    pushJsonbValue(&document->parser, WJB_END_OBJECT, NULL);
}

void open_array(Document *document, const char *key) {
    put_key(document, key);
    pushJsonbValue(&document->parser, WJB_BEGIN_ARRAY, NULL);
}

void close_array(Document *document) {
    pushJsonbValue(&document->parser, WJB_END_ARRAY, NULL);
}

void put_json(Document *document, const char *key, Json value) {
    put_key(document, key);
    pushJsonbValue(&document->parser, key != NULL ? WJB_VALUE : WJB_ELEM, &value);
}

void put_text(Document *document, const char *key, Text value) {
    put_json(document, key, string_of(value));
}

void put_text_if_any(Document *document, const char *key, Text value) {
    if (!blank(value))
        put_text(document, key, value);
}

void put_integer(Document *document, const char *key, int64 value) {
    put_json(document, key, (Json){.type = jbvNumeric, .val.numeric = int64_to_numeric(value)});
}

void put_money(Document *document, const char *key, Money value) {
    put_json(document, key,
             (Json){.type = jbvNumeric, .val.numeric = DatumGetNumeric(as_money(value).value)});
}

void put_flag(Document *document, const char *key, bool value) {
    put_json(document, key, (Json){.type = jbvBool, .val.boolean = value});
}

void put_texts(Document *document, const char *key, Texts value) {
    open_array(document, key);
    EACH (word, value)
        put_text(document, NULL, *word);
    close_array(document);
}
