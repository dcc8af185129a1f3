#include "config/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WARNINGS 50
#define MAX_MESSAGE 512

bool config_fail(ConfigResult *result, size_t line, const char *format, ...) {
    if (result->error)
        return false;
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    result->error = strdup(message);
    result->error_line = (int)line;
    return false;
}

void config_warn(ConfigResult *result, size_t line, const char *format, ...) {
    if (!result->warnings)
        result->warnings = (char **)calloc(MAX_WARNINGS + 1, sizeof *result->warnings);
    if (!result->warnings || result->warning_count > MAX_WARNINGS)
        return;
    char message[MAX_MESSAGE];
    int used = snprintf(message, sizeof message, "line %zu: ", line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    va_end(arguments);
    char *warning =
        strdup(result->warning_count < MAX_WARNINGS ? message : "further warnings are not shown");
    if (warning)
        result->warnings[result->warning_count++] = warning;
}

ConfigExcerpt config_excerpt(Span text) {
    ConfigExcerpt excerpt = {{0}};
    Span shown = span_clip(text, sizeof excerpt.text - sizeof "...");
    size_t used = 0;
    for (size_t i = 0; i < shown.length; i++) {
        unsigned char c = (unsigned char)shown.start[i];
        bool is_c1 = c == 0xC2U && (unsigned char)span_at(shown, i + 1) < 0xA0U;
        excerpt.text[used++] = (char)(c < ' ' || c == 0x7FU || is_c1 ? ' ' : c);
        i += is_c1;
    }
    if (shown.length < text.length)
        memcpy(excerpt.text + used, "...", sizeof "...");
    return excerpt;
}

void config_result_free(ConfigResult *result) {
    for (size_t i = 0; i < result->warning_count; i++)
        free(result->warnings[i]);
    free((void *)result->warnings);
    free(result->json);
    free(result->error);
    *result = (ConfigResult){0};
}
