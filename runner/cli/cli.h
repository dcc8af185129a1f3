/* What the commands of `ship` share. main.c has their table. */
#ifndef SHIP_CLI_CLI_H
#define SHIP_CLI_CLI_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "db/db.h"

/* docs/cli.md lists these. */
typedef enum ExitCode {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NEEDS_REVIEW = 3,
    EXIT_NEEDS_PERSON = 4,
    EXIT_ENDED = 5,
    EXIT_NO_DATABASE = 6,
    EXIT_NO_SESSION = 7,
    EXIT_INTERRUPTED = 130
} ExitCode;

typedef struct Command {
    const char *name;
    const char *operands; /* as the help shows them, such as "REF TEXT" */
    const char *summary;
    /* argv[0] is the command's name. Returns an ExitCode. */
    int (*run)(const struct Command *command, int argc, char **argv);
} Command;

/*
 * Takes the options (which may be NULL) out of argv, and leaves the operands from argv[1] on.
 * Exits after --help, or with EXIT_USAGE. Use G_OPTION_ARG_FILENAME for text: it keeps the bytes.
 */
void cli_parse(const Command *command, const GOptionEntry *options, int *argc, char ***argv,
               int min_operands, int max_operands);

/* Prints "ship: ..." on standard error, and returns the code. */
int cli_fail(ExitCode code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the error and its hint, and returns the code that fits it. */
int cli_fail_db(const DbError *error);

typedef enum Style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARN,
    STYLE_BAD
} Style;

/*
 * Prints with secrets and control characters, newline and tab apart, replaced. The style applies
 * only on a terminal, and without NO_COLOR.
 */
void cli_print(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
