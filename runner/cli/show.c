#include "cli/show.h"

#include <stdlib.h>
#include <string.h>

json_t *fetch_json(DbError *error, const char *sql, int count, const char *const *params) {
    g_autofree char *text = db_value(error, sql, count, params);
    return text ? json_from_bytes(text, strlen(text)) : NULL;
}

void show_json(const json_t *value) {
    /* In ASCII, no character needs replacing for the terminal. 15 digits keep 0.1 as it is. */
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));

    cli_print(stdout, STYLE_PLAIN, "%s\n", text);
    free(text);
}

Style session_style(const json_t *session) {
    const char *ending = json_text_at(session, "ending");

    if (g_str_equal(ending, "success"))
        return STYLE_GOOD;
    if (g_str_equal(ending, "failure"))
        return STYLE_BAD;
    if (json_is_false(json_at(session, "live")))
        return STYLE_DIM;
    return json_is_true(json_at(session, "needs_person")) ? STYLE_WARN : STYLE_PLAIN;
}
