/* A view of some bytes. Comparisons ignore ASCII letter case, and nothing depends on the locale. */
#ifndef SHIP_TEXT_SPAN_H
#define SHIP_TEXT_SPAN_H

#include <stdbool.h>
#include <stddef.h>

#include "text/ascii.h"

typedef struct Span {
    const char *start;
    size_t length;
} Span;

/* A list of strings that ends in NULL. */
typedef const char *const *Words;
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool ascii_among(char c, const char *set);

/* The byte at an offset, or NUL past the end. */
static inline char span_at(Span span, size_t offset) {
    return (char)(offset < span.length ? span.start[offset] : '\0');
}

Span span_of(const char *text); /* NULL is empty */
Span span_from(Span span, size_t offset);
Span span_first(Span span, size_t length);
Span span_clip(Span span, size_t length); /* as span_first, on a UTF-8 character boundary */

/* White space includes what pasting brings along: no-break and zero-width spaces, and BOMs. */
Span span_trim_start(Span span);
Span span_trim(Span span);

bool span_is(Span span, const char *text);
bool span_is_any(Span span, Words texts);
bool span_starts(Span span, const char *prefix);
bool span_ends(Span span, const char *suffix);
size_t span_find(Span span, Span needle); /* span.length if absent */
bool span_has(Span span, const char *needle);
size_t span_count(Span span, const char *needle);
/* Whether a pattern covers the whole span. '*' stands for any run of bytes. */
bool span_like(Span span, Words patterns);
/* Whether every byte is an ASCII letter, a digit or one of `others`. */
bool span_made_of(Span span, const char *others);

/* These shorten the span by what they match. */
bool span_take(Span *span, const char *prefix);
bool span_take_any(Span *span, Words prefixes);
bool span_take_end(Span *span, Words suffixes);
Span span_take_while(Span *span, bool (*wanted)(char));
Span span_take_until(Span *span, const char *stops);
Span span_take_field(Span *span, const char *separators); /* also drops the separator */
bool span_take_line(Span *span, Span *line);              /* ends at LF, CRLF or CR */

#endif
