/* Here a Jsonb holds its text, and a Numeric is its digits. */
#include "postgres.h"

#include "common/jsonapi.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonb.h"

#include "server.h"

jmp_buf server_refusal;

static JsonLexContext *lexer_of(char *text) {
#if PG_VERSION_NUM >= 170000
    return makeJsonLexContextCstringLen(palloc(sizeof(JsonLexContext)), text, strlen(text), PG_UTF8,
                                        true);
#else
    return makeJsonLexContextCstringLen(text, (int)strlen(text), PG_UTF8, true);
#endif
}

Datum jsonb_in(PG_FUNCTION_ARGS) {
    char *text = PG_GETARG_CSTRING(0);
    if (pg_parse_json(lexer_of(text), &nullSemAction) != JSON_SUCCESS)
        longjmp(server_refusal, 1);
    bool is_scalar = !strchr("[{", text[strspn(text, " \t\r\n")]);
    Jsonb *document = palloc(sizeof(Jsonb) + strlen(text) + sizeof "[]");
    document->root.header = is_scalar ? JB_FSCALAR : 0;
    sprintf((char *)document->root.children, is_scalar ? "[%s]" : "%s", text);
    PG_RETURN_POINTER(document);
}

Datum numeric_out(PG_FUNCTION_ARGS) {
    return PG_GETARG_DATUM(0);
}

JsonbIterator *JsonbIteratorInit(JsonbContainer *container) {
    return (JsonbIterator *)lexer_of((char *)container->children);
}

static JsonbValue scalar_at(const JsonLexContext *lexer) {
    StringInfo string = (StringInfo)lexer->strval;
    switch (lexer->token_type) {
    case JSON_TOKEN_STRING:
        return (JsonbValue){jbvString, .val.string = {string->len, string->data}};
    case JSON_TOKEN_NUMBER:
        return (JsonbValue){jbvNumeric,
                            .val.numeric = (Numeric)pnstrdup(
                                lexer->token_start, lexer->token_terminator - lexer->token_start)};
    case JSON_TOKEN_NULL:
        return (JsonbValue){.type = jbvNull};
    default:
        return (JsonbValue){jbvBool, .val.boolean = lexer->token_type == JSON_TOKEN_TRUE};
    }
}

JsonbIteratorToken JsonbIteratorNext(JsonbIterator **iterator, JsonbValue *value, bool skip) {
    JsonLexContext *lexer = (JsonLexContext *)*iterator;
    do
        json_lex(lexer);
    while (lexer->token_type == JSON_TOKEN_COMMA || lexer->token_type == JSON_TOKEN_COLON);
    switch (lexer->token_type) {
    case JSON_TOKEN_OBJECT_START:
        return WJB_BEGIN_OBJECT;
    case JSON_TOKEN_OBJECT_END:
        return WJB_END_OBJECT;
    case JSON_TOKEN_ARRAY_START:
        return WJB_BEGIN_ARRAY;
    case JSON_TOKEN_ARRAY_END:
        return WJB_END_ARRAY;
    case JSON_TOKEN_END:
        return WJB_DONE;
    default:
        *value = scalar_at(lexer);
        const char *next = lexer->token_terminator;
        return next[strspn(next, " \t\r\n")] == ':' ? WJB_KEY : WJB_VALUE;
    }
}

void escape_json(StringInfo out, const char *text) {
    appendStringInfoChar(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        appendStringInfo(out, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    appendStringInfoChar(out, '"');
}
