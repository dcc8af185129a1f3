/* Character tests that ignore the locale, so that every server reads a log the same way. */
#ifndef SHIP_LOG_ASCII_H
#define SHIP_LOG_ASCII_H

#include <stdbool.h>
#include <string.h>

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_alnum(char c) {
    return is_letter(c) || is_digit(c);
}

static inline bool is_word(char c) {
    return is_alnum(c) || c == '_' || (c & 0x80);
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
