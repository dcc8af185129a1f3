#include "comments/printable.h"

/* The length of the UTF-8 character at the start, or 0 if it is malformed. */
static size_t character_length(Span text) {
    unsigned char lead = (unsigned char)span_at(text, 0);
    unsigned char second = (unsigned char)span_at(text, 1);
    if (lead < 0x80U)
        return 1;
    if (lead < 0xC2U || lead > 0xF4U || (lead == 0xE0U && second < 0xA0U) ||
        (lead == 0xEDU && second > 0x9FU) || (lead == 0xF0U && second < 0x90U) ||
        (lead == 0xF4U && second > 0x8FU))
        return 0;
    size_t length = 2U + (lead >= 0xE0U) + (lead >= 0xF0U);
    for (size_t i = 1; i < length; i++)
        if (((unsigned char)span_at(text, i) & 0xC0U) != 0x80U)
            return 0;
    return length;
}

/* Control characters, BOMs, and the marks that reorder text on the screen. */
static bool is_hidden(Span character) {
    unsigned char lead = (unsigned char)character.start[0];
    unsigned char last = (unsigned char)character.start[character.length - 1];
    return (lead < ' ' && lead != '\t' && lead != '\n') || lead == 0x7FU ||
           (lead == 0xC2U && last < 0xA0U) || span_is(character, "\xEF\xBB\xBF") ||
           (span_starts(character, "\xE2\x80") && last >= 0xAAU && last <= 0xAEU) ||
           (span_starts(character, "\xE2\x81") && last >= 0xA6U && last <= 0xA9U);
}

static bool is_colour_parameter(char c) {
    return ascii_digit(c) || c == ';';
}

void add_printable(Buffer *out, Span text, const char *for_hidden, size_t enough) {
    while (text.length > 0 && out->length <= enough && !out->failed) {
        size_t length = character_length(text);
        if (span_take(&text, "\x1B[")) {
            span_take_while(&text, is_colour_parameter);
            text = span_from(text, ascii_letter(span_at(text, 0)));
        } else if (span_take_any(&text, WORDS("\r\n", "\r"))) {
            buffer_add_char(out, '\n');
        } else if (length == 0) {
            buffer_add_text(out, REPLACEMENT_CHARACTER);
            text = span_from(text, 1);
        } else {
            Span character = span_first(text, length);
            buffer_add(out, is_hidden(character) ? span_of(for_hidden) : character);
            text = span_from(text, length);
        }
    }
}
