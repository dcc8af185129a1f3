#include "cli/cli.h"

#include <stdlib.h>
#include <unistd.h>

#include "secrets.h"

static const char *const style_codes[] = {[STYLE_BOLD] = "1",
                                          [STYLE_DIM] = "2",
                                          [STYLE_GOOD] = "32",
                                          [STYLE_WARN] = "33",
                                          [STYLE_BAD] = "31"};

static bool wants_colour(FILE *stream) {
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

/* Besides escapes, this leaves out the marks that make text read in another order. */
static bool is_safe(gunichar character) {
    return character == '\n' || character == '\t' ||
           !(g_unichar_iscntrl(character) || (character >= 0x202a && character <= 0x202e) ||
             (character >= 0x2066 && character <= 0x2069));
}

void cli_print(FILE *stream, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *redacted = secrets_redact(raw);
    g_autofree char *valid = g_utf8_make_valid(redacted, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character != '\r')
            g_string_append_unichar(text, is_safe(character) ? character : 0xfffd);
    }
    if (style != STYLE_PLAIN && wants_colour(stream))
        (void)fprintf(stream, "\033[%sm%s\033[0m", style_codes[style], text->str);
    else
        (void)fputs(text->str, stream);
}

int cli_fail(ExitCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cli_print(stderr, STYLE_BAD, "ship: ");
    cli_print(stderr, STYLE_PLAIN, "%s\n", message);
    return code;
}

static ExitCode code_for(const DbError *error) {
    if (db_unreachable(error))
        return EXIT_NO_DATABASE;
    if (g_str_equal(error->sqlstate, "P0002"))
        return EXIT_NO_SESSION;
    return g_str_has_prefix(error->sqlstate, "22") ? EXIT_USAGE : EXIT_FAILED;
}

int cli_fail_db(const DbError *error) {
    return cli_fail(code_for(error), "%s%s%s", error->message, *error->hint ? "\n" : "",
                    error->hint);
}

/* GLib's own printing would turn the ellipsis in --help into a question mark. */
static void print_help(const char *text) {
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "…", "...", 0);
    cli_print(stdout, STYLE_PLAIN, "%s", plain->str);
}

void cli_parse(const Command *command, const GOptionEntry *options, int *argc, char ***argv,
               int min_operands, int max_operands) {
    g_autofree char *name = g_strconcat("ship ", command->name, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autoptr(GError) error = NULL;
    g_set_prgname(name);
    g_set_print_handler(print_help);
    g_option_context_set_summary(context, command->summary);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, argc, argv, &error))
        exit(cli_fail(EXIT_USAGE, "%s. See %s --help.", error->message, name));

    /* GLib leaves the "--" in when an operand after it begins with a dash. */
    for (int from = 1, to = 1, count = *argc; from < count; from++) {
        if (from == to && g_str_equal((*argv)[from], "--"))
            --*argc;
        else
            (*argv)[to++] = (*argv)[from];
    }
    (*argv)[*argc] = NULL;
    if (*argc - 1 < min_operands || *argc - 1 > max_operands)
        exit(cli_fail(EXIT_USAGE, "usage: %s %s. See %s --help.", name, command->operands, name));
}
