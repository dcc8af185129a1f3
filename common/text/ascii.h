/* Character tests that ignore the locale, so that every server reads text the same way. */
#ifndef SHIP_TEXT_ASCII_H
#define SHIP_TEXT_ASCII_H

#include <stdbool.h>

static inline bool ascii_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ascii_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline char ascii_lower(char c) {
    return (char)(ascii_upper(c) ? c + ('a' - 'A') : c);
}

static inline bool ascii_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool ascii_alnum(char c) {
    return ascii_letter(c) || ascii_digit(c);
}

static inline bool ascii_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif
