/* Records the error and the warnings of one reading. */
#ifndef SHIP_CONFIG_NOTES_H
#define SHIP_CONFIG_NOTES_H

#include "config/config.h"
#include "text/span.h"

/* Keeps the first error only. Returns false, so that a caller can return it. */
bool config_fail(ConfigResult *result, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void config_warn(ConfigResult *result, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The file's own text, cut short and without control characters, for a message. */
typedef struct ConfigExcerpt {
    char text[64];
} ConfigExcerpt;

ConfigExcerpt config_excerpt(Span text);

#endif
