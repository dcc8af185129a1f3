#include "log.h"

#include <glib.h>
#include <stdio.h>

#include "secrets.h"

static const char *const level_names[] = {"debug", "info", "warn", "error"};
static LogLevel threshold = LOG_LEVEL_INFO;

bool log_setup(LogLevel otherwise) {
    g_autofree char *name = g_strdup(g_getenv("SHIP_LOG"));
    threshold = otherwise;
    if (!name || !*g_strstrip(name))
        return true;
    for (LogLevel level = LOG_LEVEL_DEBUG; level <= LOG_LEVEL_ERROR; level++) {
        if (g_ascii_strcasecmp(name, level_names[level]) == 0) {
            threshold = level;
            return true;
        }
    }
    return false;
}

static void append_quoted(GString *line, const char *text) {
    g_autofree char *redacted = secrets_redact(text);
    g_autofree char *valid = g_utf8_make_valid(g_strchomp(redacted), -1);
    g_string_append_c(line, '"');
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\')
            g_string_append_c(line, '\\');
        g_string_append_unichar(line, g_unichar_isprint(character) ? character : ' ');
    }
    g_string_append_c(line, '"');
}

void log_line(LogLevel level, const Action *action, const char *format, ...) {
    if (level < threshold)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "time=%s level=%s ", time, level_names[level]);
    if (action && *action->session)
        g_string_append_printf(line, "session=%s ", action->session);
    if (action && action->repo && *action->repo)
        g_string_append_printf(line, "repo=%s/%s ", action->owner, action->repo);
    if (action)
        g_string_append_printf(line, "action=%s ", action->kind);
    append_quoted(g_string_append(line, "msg="), message);
    (void)fputs(g_string_append_c(line, '\n')->str, stderr);
}
