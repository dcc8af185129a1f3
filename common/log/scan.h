/* Steps through a log's bytes. */
#ifndef SHIP_LOG_SCAN_H
#define SHIP_LOG_SCAN_H

#include <stdbool.h>
#include <string.h>

#include "text/ascii.h"

static inline bool is_word(char c) {
    return ascii_alnum(c) || c == '_' || (c & 0x80);
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_slash(char c) {
    return c == '/' || c == '\\';
}

static inline bool is_continuation(char c) {
    return (c & 0xC0) == 0x80;
}

static inline bool starts(const char *at, const char *end, const char *prefix) {
    size_t length = strlen(prefix);

    return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0;
}

static inline const char *skip(const char *at, const char *end, bool (*test)(char)) {
    while (at < end && test(*at))
        at++;
    return at;
}

#endif
