/* Json from jsonb, and to jsonb or text. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/numeric.h"

#include "facts/json_node.h"

static char *string_of(const JsonbValue *value) {
    char *copy = palloc(value->val.string.len + 1);

    copy[value->val.string.len] = '\0';
    return memcpy(copy, value->val.string.val, value->val.string.len);
}

static void set_scalar(JsonNode *node, const JsonbValue *value) {
    if (value->type == jbvString) {
        node->type = NODE_TEXT;
        node->text = string_of(value);
        node->count = value->val.string.len;
    } else if (value->type == jbvNumeric) {
        node->type = NODE_NUMERIC;
        node->numeric = value->val.numeric;
    } else if (value->type == jbvBool) {
        node->type = NODE_FLAG;
        node->flag = value->val.boolean;
    }
}

Json json_of(Jsonb *document) {
    JsonbIterator *tokens = NULL;
    JsonBuilder builder;
    JsonNode *member = NULL;
    JsonbValue value;
    Json root = NULL;

    if (document == NULL)
        return NULL;
    tokens = JsonbIteratorInit(&document->root);
    builder = builder_new();
    for (int token; (token = JsonbIteratorNext(&tokens, &value, false)) != WJB_DONE;) {
        if (token == WJB_KEY) {
            member = builder_add(&builder, string_of(&value), value.val.string.len);
            continue;
        }
        if (token == WJB_END_ARRAY || token == WJB_END_OBJECT)
            builder_close(&builder);
        else if (member == NULL)
            member = builder_add(&builder, NULL, 0);
        if (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT)
            builder_open(&builder, token == WJB_BEGIN_ARRAY ? NODE_ARRAY : NODE_OBJECT);
        else if (token == WJB_VALUE || token == WJB_ELEM)
            set_scalar(member, &value);
        member = NULL;
    }
    root = builder_finish(&builder);
    return JB_ROOT_IS_SCALAR(document) ? root->children : root;
}

static JsonbValue jsonb_string(const char *text, int length) {
    return (JsonbValue){.type = jbvString, .val.string = {length, (char *)text}};
}

static JsonbValue jsonb_scalar(Json node) {
    switch (node != NULL ? node->type : NODE_NULL) {
    case NODE_FLAG:
        return (JsonbValue){.type = jbvBool, .val.boolean = node->flag};
    case NODE_INTEGER:
        return (JsonbValue){.type = jbvNumeric, .val.numeric = int64_to_numeric(node->integer)};
    case NODE_NUMERIC:
        return (JsonbValue){.type = jbvNumeric, .val.numeric = node->numeric};
    case NODE_TEXT:
        return jsonb_string(node->text, node->count);
    default:
        return (JsonbValue){.type = jbvNull};
    }
}

static bool is_container(Json node) {
    return node != NULL && (node->type == NODE_ARRAY || node->type == NODE_OBJECT);
}

static JsonbValue *push_container(JsonbParseState **state, Json container) {
    bool object = container->type == NODE_OBJECT;

    check_stack_depth();
    pushJsonbValue(state, object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
    for (int i = 0; i < container->count; i++) {
        Json child = &container->children[i];
        JsonbValue value = jsonb_string(child->key, child->key_length);

        if (object)
            pushJsonbValue(state, WJB_KEY, &value);
        value = jsonb_scalar(child);
        if (is_container(child))
            push_container(state, child);
        else
            pushJsonbValue(state, object ? WJB_VALUE : WJB_ELEM, &value);
    }
    return pushJsonbValue(state, object ? WJB_END_OBJECT : WJB_END_ARRAY, NULL);
}

Jsonb *json_to_jsonb(Json value) {
    JsonbParseState *state = NULL;
    JsonbValue scalar = jsonb_scalar(value);

    return JsonbValueToJsonb(is_container(value) ? push_container(&state, value) : &scalar);
}

/* Makes room, and returns where to write. */
static inline char *extend(StringInfo out, int length) {
    if (out->len + length >= out->maxlen)
        enlargeStringInfo(out, length);
    out->len += length;
    return out->data + out->len - length;
}

static void write_string(StringInfo out, const char *text, int length) {
    char *to = extend(out, length + 2);

    *to++ = '"';
    for (int i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ' || text[i] == '"' || text[i] == '\\') {
            out->len -= length + 2;
            escape_json(out, text);
            return;
        }
        *to++ = text[i];
    }
    *to = '"';
}

static void write_value(StringInfo out, Json node);

static void write_container(StringInfo out, Json container, const char *brackets) {
    check_stack_depth();
    *extend(out, 1) = brackets[0];
    for (int i = 0; i < container->count; i++) {
        Json child = &container->children[i];

        if (i > 0)
            *extend(out, 1) = ',';
        if (container->type == NODE_OBJECT) {
            write_string(out, child->key, child->key_length);
            *extend(out, 1) = ':';
        }
        write_value(out, child);
    }
    *extend(out, 1) = brackets[1];
}

static void write_value(StringInfo out, Json node) {
    switch (node != NULL ? node->type : NODE_NULL) {
    case NODE_NULL:
        appendStringInfoString(out, "null");
        break;
    case NODE_FLAG:
        appendStringInfoString(out, node->flag ? "true" : "false");
        break;
    case NODE_INTEGER:
        enlargeStringInfo(out, MAXINT8LEN + 1);
        out->len += pg_lltoa(node->integer, out->data + out->len);
        break;
    case NODE_NUMERIC:
        appendStringInfoString(out, numeric_digits(node->numeric));
        break;
    case NODE_TEXT:
        write_string(out, node->text, node->count);
        break;
    case NODE_ARRAY:
        write_container(out, node, "[]");
        break;
    case NODE_OBJECT:
        write_container(out, node, "{}");
        break;
    }
}

char *json_to_text(Json value) {
    StringInfoData out;

    initStringInfo(&out);
    write_value(&out, value);
    out.data[out.len] = '\0';
    return out.data;
}
