/* How the commands print the JSON that SQL builds for them. */
#ifndef SHIP_CLI_SHOW_H
#define SHIP_CLI_SHOW_H

#include "cli/cli.h"
#include "json_text.h"

#define JSON_OPTION(flag)                                                                          \
    { "json", 0, 0, G_OPTION_ARG_NONE, (flag), "Print JSON", NULL }

/* A query's one value, parsed. NULL after filling in the error. */
json_t *fetch_json(DbError *error, const char *sql, int count, const char *const *params);

/* On one line of standard output. */
void show_json(const json_t *value);

Style session_style(const json_t *session);

#endif
