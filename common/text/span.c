#include "text/span.h"

#include <string.h>

#define PASTED_SPACES WORDS("\xC2\xA0", "\xE2\x80\x8B", "\xE2\x80\xAF", "\xEF\xBB\xBF")

bool ascii_among(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

Span span_of(const char *text) {
    return text ? (Span){text, strlen(text)} : (Span){"", 0};
}

Span span_from(Span span, size_t offset) {
    size_t skipped = offset < span.length ? offset : span.length;
    return skipped ? (Span){span.start + skipped, span.length - skipped} : span;
}

Span span_first(Span span, size_t length) {
    return (Span){span.start, length < span.length ? length : span.length};
}

Span span_clip(Span span, size_t length) {
    while (length > 0 && ((unsigned char)span_at(span, length) & 0xC0U) == 0x80U)
        length--;
    return span_first(span, length);
}

Span span_trim_start(Span span) {
    do
        span_take_while(&span, ascii_space);
    while ((unsigned char)span_at(span, 0) >= 0x80U && span_take_any(&span, PASTED_SPACES));
    return span;
}

Span span_trim(Span span) {
    span = span_trim_start(span);
    do {
        while (span.length > 0 && ascii_space(span.start[span.length - 1]))
            span.length--;
    } while ((unsigned char)span_at(span, span.length - 1) >= 0x80U &&
             span_take_end(&span, PASTED_SPACES));
    return span;
}

static bool begins_with(Span span, Span prefix) {
    if (prefix.length > span.length)
        return false;
    for (size_t i = 0; i < prefix.length; i++)
        if (ascii_lower(span.start[i]) != ascii_lower(prefix.start[i]))
            return false;
    return true;
}

static bool ends_with(Span span, Span suffix) {
    return suffix.length <= span.length &&
           begins_with(span_from(span, span.length - suffix.length), suffix);
}

bool span_is(Span span, const char *text) {
    return span_take(&span, text) && span.length == 0;
}

bool span_is_any(Span span, Words texts) {
    for (; *texts; texts++)
        if (span_is(span, *texts))
            return true;
    return false;
}

bool span_starts(Span span, const char *prefix) {
    return span_take(&span, prefix);
}

bool span_ends(Span span, const char *suffix) {
    return ends_with(span, span_of(suffix));
}

size_t span_find(Span span, Span needle) {
    char first = ascii_lower(span_at(needle, 0));
    for (size_t i = 0; i < span.length && needle.length <= span.length - i; i++)
        if (ascii_lower(span.start[i]) == first && begins_with(span_from(span, i), needle))
            return i;
    return span.length;
}

bool span_has(Span span, const char *needle) {
    return span_find(span, span_of(needle)) < span.length;
}

size_t span_count(Span span, const char *needle) {
    Span wanted = span_of(needle);
    size_t count = 0;
    for (size_t at = span_find(span, wanted); at < span.length; at = span_find(span, wanted)) {
        span = span_from(span, at + wanted.length);
        count++;
    }
    return count;
}

/* The first place that each piece fits is always good enough, so nothing backtracks. */
static bool matches(Span span, const char *pattern) {
    for (; *pattern != '*'; pattern++) {
        if (*pattern == '\0')
            return span.length == 0;
        if (ascii_lower(span_at(span, 0)) != ascii_lower(*pattern))
            return false;
        span = span_from(span, 1);
    }
    for (;;) {
        Span piece = {pattern + 1, strcspn(pattern + 1, "*")};
        pattern = piece.start + piece.length;
        if (*pattern == '\0')
            return ends_with(span, piece);
        size_t at = span_find(span, piece);
        if (at == span.length)
            return false;
        span = span_from(span, at + piece.length);
    }
}

bool span_like(Span span, Words patterns) {
    for (; *patterns; patterns++)
        if (matches(span, *patterns))
            return true;
    return false;
}

bool span_made_of(Span span, const char *others) {
    for (size_t i = 0; i < span.length; i++)
        if (!ascii_alnum(span.start[i]) && !ascii_among(span.start[i], others))
            return false;
    return true;
}

bool span_take(Span *span, const char *prefix) {
    size_t length = 0;
    for (; prefix[length]; length++)
        if (ascii_lower(span_at(*span, length)) != ascii_lower(prefix[length]))
            return false;
    *span = span_from(*span, length);
    return true;
}

bool span_take_any(Span *span, Words prefixes) {
    for (; *prefixes; prefixes++)
        if (span_take(span, *prefixes))
            return true;
    return false;
}

bool span_take_end(Span *span, Words suffixes) {
    for (; *suffixes; suffixes++) {
        if (span_ends(*span, *suffixes)) {
            span->length -= strlen(*suffixes);
            return true;
        }
    }
    return false;
}

static Span take_first(Span *span, size_t length) {
    Span taken = span_first(*span, length);
    *span = span_from(*span, length);
    return taken;
}

Span span_take_while(Span *span, bool (*wanted)(char)) {
    size_t length = 0;
    while (length < span->length && wanted(span->start[length]))
        length++;
    return take_first(span, length);
}

Span span_take_until(Span *span, const char *stops) {
    size_t length = 0;
    while (length < span->length && !ascii_among(span->start[length], stops))
        length++;
    return take_first(span, length);
}

Span span_take_field(Span *span, const char *separators) {
    Span field = span_take_until(span, separators);
    *span = span_from(*span, 1);
    return field;
}

static bool within_line(char c) {
    return c != '\n' && c != '\r';
}

bool span_take_line(Span *span, Span *line) {
    if (span->length == 0)
        return false;
    *line = span_take_while(span, within_line);
    span_take_any(span, WORDS("\r\n", "\n", "\r"));
    return true;
}
