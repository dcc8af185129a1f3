/*
 * Whatever GitHub or a bot would act on gets an invisible character in its middle. That is done in
 * code blocks too: other bots do not parse Markdown, and so safety does not rest on parsing it
 * exactly as GitHub does.
 */
#include "comments/inert.h"

#include <stdlib.h>
#include <string.h>

#include "text/buffer.h"
#include "comments/command.h"
#include "comments/fence.h"

#define BREAK "\xE2\x80\x8B" /* a zero-width space */
#define REPLACEMENT "\xEF\xBF\xBD"
#define ELLIPSIS "…"
#define LOOKAHEAD 300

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

/* Stops soon after `enough` bytes. */
static void add_printable(Buffer *out, Span text, size_t enough) {
    while (text.length > 0 && out->length <= enough && !out->failed) {
        size_t length = character_length(text);
        if (span_take(&text, "\x1B[")) {
            span_take_while(&text, is_colour_parameter);
            text = span_from(text, ascii_letter(span_at(text, 0)));
        } else if (span_take_any(&text, WORDS("\r\n", "\r"))) {
            buffer_add_char(out, '\n');
        } else if (length == 0) {
            buffer_add_text(out, REPLACEMENT);
            text = span_from(text, 1);
        } else {
            if (!is_hidden(span_first(text, length)))
                buffer_add(out, span_first(text, length));
            text = span_from(text, length);
        }
    }
}

static bool leads_to_reference(char c) {
    return ascii_space(c) || ascii_among(c, ":*_~[(<\\");
}

static bool closes_issue(Span text) {
    Span word = span_take_while(&text, ascii_letter);
    if (!span_is_any(word, WORDS("close", "closes", "closed", "fix", "fixes", "fixed", "resolve",
                                 "resolves", "resolved")))
        return false;
    span_take_while(&text, leads_to_reference);
    text = span_first(text, LOOKAHEAD);
    return span_like(span_take_until(&text, " \t\n"),
                     WORDS("*#*", "gh-*", "*/issues/*", "*/pull/*"));
}

static bool in_command_name(char c) {
    return ascii_alnum(c) || c == '-' || c == '_';
}

/* /deploy, but not /usr/bin. */
static bool is_slash_command(Span after) {
    return span_take_while(&after, in_command_name).length > 0 && span_at(after, 0) != '/';
}

/* Whether to break the text after its first byte. */
static bool needs_break(char before, Span text) {
    Span after = span_from(text, 1);
    char next = span_at(after, 0);
    switch (text.start[0]) {
    case '@':
        return !ascii_alnum(before) && in_command_name(next);
    case '<':
        return ascii_letter(next) || ascii_among(next, "/!?");
    case '!':
        return next == '[';
    case ']':
        return next == ':'; /* a link definition, which hides its text */
    case '&':
        return next == '#' || span_starts(after, "commat;") || span_starts(after, "num;");
    case '/':
        return (ascii_space(before) || (unsigned char)before >= 0x80U) && is_slash_command(after);
    default:
        return !ascii_alnum(before) && ascii_among(ascii_lower(text.start[0]), "cfr") &&
               closes_issue(text);
    }
}

static void add_defused(Buffer *out, Span text) {
    char before = '\n';
    for (; text.length > 0; text = span_from(text, 1)) {
        buffer_add_char(out, text.start[0]);
        if (needs_break(before, text))
            buffer_add_text(out, BREAK);
        before = text.start[0];
    }
}

static Span dedent(Span line, size_t columns) {
    size_t length = 0;
    while (length < columns && ascii_among(span_at(line, length), " \t"))
        length++;
    return span_from(line, length);
}

/*
 * Fences go to the left margin. In a list, a block ends with its item, so that it would be unclear
 * whether a later fence closes it or opens another.
 */
static void add_lines(Buffer *out, Span text, Span trigger) {
    Fence fence = {0};
    size_t shift = 0;
    Span line;
    while (span_take_line(&text, &line)) {
        const char *end = line.start + line.length;
        bool was_open = fence.marker.length > 0;
        line = dedent(line, was_open ? shift : 0);
        bool is_code = fence_step(&fence, line);
        if (is_code && !was_open) {
            line = span_from(line, (size_t)(fence.marker.start - line.start));
            shift = fence.indent;
            fence.indent = 0;
        }
        bool is_fence = is_code && was_open != (fence.marker.length > 0);
        if (!is_fence && line_holds_command(line, trigger))
            buffer_add_text(out, COMMAND_ESCAPE);
        buffer_add(out, line);
        buffer_add_text(out, text.start > end ? "\n" : "");
    }
    if (fence.marker.length > 0) {
        buffer_add_text(out, span_ends(buffer_span(out), "\n") ? "" : "\n");
        buffer_add(out, fence.marker);
    }
}

static char *render(Span text, bool is_cut, Span trigger) {
    Buffer defused = {0};
    Buffer out = {0};
    add_defused(&defused, text);
    buffer_add_text(&defused, is_cut ? ELLIPSIS : "");
    add_lines(&out, buffer_span(&defused), trigger);
    out.failed |= defused.failed;
    buffer_discard(&defused);
    return buffer_finish(&out);
}

/* Cutting the result could make it active again, so the source is cut until the result fits. */
static char *render_within(Span text, size_t max_bytes, Span trigger) {
    Span kept = span_clip(text, max_bytes);
    for (size_t slack = 0;; slack = slack * 2 + 1) {
        char *result = render(kept, kept.length < text.length, trigger);
        size_t length = result ? strlen(result) : 0;
        if (length <= max_bytes)
            return result;
        free(result);
        if (kept.length == 0)
            return strdup("");
        size_t share = kept.length * max_bytes / length;
        kept = span_clip(kept, share > slack ? share - slack : 0);
    }
}

char *inert_markdown_for(const char *trigger, const char *text, size_t max_bytes) {
    Buffer printable = {0};
    add_printable(&printable, span_of(text), max_bytes);
    char *result = printable.failed ? NULL
                                    : render_within(buffer_span(&printable), max_bytes,
                                                    span_trim(span_of(trigger)));
    buffer_discard(&printable);
    return result;
}

char *inert_markdown(const char *text, size_t max_bytes) {
    return inert_markdown_for(NULL, text, max_bytes);
}
