/* Whatever GitHub or a bot would act on gets an invisible character in its middle. */
#include "comments/inert.h"

#include <stdlib.h>
#include <string.h>

#include "comments/code_span.h"
#include "comments/command.h"
#include "comments/fence.h"
#include "comments/printable.h"

#define BREAK "\xE2\x80\x8B" /* a zero-width space */
#define ELLIPSIS "…"
#define LOOKAHEAD 300
#define LONGEST_FENCE 255 /* GitHub's parser counts no further */
#define LONGEST_LANGUAGE 30

typedef struct Style {
    Span trigger;
    bool keeps_code;
} Style;

typedef struct Writer {
    Buffer out;
    Style style;
    CodeSpans spans;
    const char *end; /* of the whole text */
} Writer;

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
        return span_like(after, WORDS("#*", "commat;*", "num;*", "Hat;*"));
    case '/':
        return (ascii_space(before) || (unsigned char)before >= 0x80U) && is_slash_command(after);
    default:
        return !ascii_alnum(before) && ascii_among(ascii_lower(text.start[0]), "cfr") &&
               closes_issue(text);
    }
}

/* ship finds its markers without reading Markdown, so they are the one thing that code cannot hold.
 */
static void add_code(Buffer *out, Span code) {
    for (; code.length > 0; code = span_from(code, 1)) {
        buffer_add_char(out, code.start[0]);
        if (span_like(code, WORDS("<!-- ship:*", "<!-- ship *")))
            buffer_add_text(out, BREAK);
    }
}

static void add_defused(Writer *writer, Buffer *out, Span line, bool keeps_spans) {
    char before = '\n';
    while (line.length > 0) {
        size_t length = keeps_spans ? code_spans_step(&writer->spans, before, line) : 0;
        if (length > 0) {
            add_code(out, span_first(line, length));
        } else {
            length = 1;
            buffer_add_char(out, line.start[0]);
            if (needs_break(before, (Span){line.start, (size_t)(writer->end - line.start)}))
                buffer_add_text(out, BREAK);
        }
        before = line.start[length - 1];
        line = span_from(line, length);
    }
}

static void add_prose(Writer *writer, Span line, bool keeps_spans) {
    Buffer defused = {0};
    code_spans_start_line(&writer->spans, line);
    add_defused(writer, &defused, line, keeps_spans);
    if (line_holds_command(buffer_span(&defused), writer->style.trigger))
        buffer_add_text(&writer->out, COMMAND_ESCAPE);
    buffer_add(&writer->out, buffer_span(&defused));
    writer->out.failed |= defused.failed;
    buffer_discard(&defused);
}

/* GitHub draws these blocks, and does not show them as code. */
static bool is_drawn(Span language) {
    return span_like(language,
                     WORDS("*mermaid*", "*math*", "*geojson*", "*topojson*", "*stl*", "*&*"));
}

static Span dedent(Span line, size_t columns) {
    size_t length = 0;
    while (length < columns && ascii_among(span_at(line, length), " \t"))
        length++;
    return span_from(line, length);
}

/*
 * Fences go to the left margin. In a list, a block ends with its item, so that it would be unclear
 * whether a later fence closes it or opens another. Leaves in `text` what follows the closing
 * fence.
 */
static void add_block(Writer *writer, Fence fence, Span opening, Span *text) {
    Span marker = fence.marker;
    size_t shift = fence.indent;
    Span line = span_from(opening, (size_t)(marker.start - opening.start));
    bool is_kept = writer->style.keeps_code && !is_drawn(line);
    add_defused(writer, &writer->out, line, false);
    fence.indent = 0;
    while (fence.marker.length > 0 && span_take_line(text, &line)) {
        line = dedent(line, shift);
        fence_step(&fence, line);
        buffer_add_char(&writer->out, '\n');
        if (is_kept || fence.marker.length == 0)
            add_code(&writer->out, line);
        else
            add_prose(writer, line, false);
    }
    if (fence.marker.length > 0) {
        buffer_add_char(&writer->out, '\n');
        buffer_add(&writer->out, marker);
    }
    code_spans_start_line(&writer->spans, span_of(""));
}

static void add_lines(Writer *writer, Span text) {
    bool ends_line = span_ends(text, "\n");
    Span line;
    while (span_take_line(&text, &line)) {
        Fence fence = {0};
        bool opens = fence_step(&fence, line);
        /* A single line is set inside others, where a closing fence at the margin would open one.
         */
        if (opens && text.length > 0 && fence.marker.length <= LONGEST_FENCE) {
            add_block(writer, fence, line, &text);
        } else {
            buffer_add_text(&writer->out, opens ? BREAK : "");
            add_prose(writer, line, writer->style.keeps_code);
        }
        buffer_add_text(&writer->out, text.length > 0 || ends_line ? "\n" : "");
    }
}

static char *render(Span kept, bool is_cut, Style style) {
    Buffer source = {0};
    buffer_add(&source, kept);
    buffer_add_text(&source, is_cut ? ELLIPSIS : "");
    Span text = buffer_span(&source);
    Writer writer = {.style = style, .spans = code_spans_of(text), .end = text.start + text.length};
    add_lines(&writer, text);
    writer.out.failed |= source.failed;
    buffer_discard(&source);
    return buffer_finish(&writer.out);
}

/* Cutting the result could make it active again, so the source is cut until the result fits. */
static char *render_within(Span text, size_t max_bytes, Style style) {
    Span kept = span_clip(text, max_bytes);
    for (size_t slack = 0;; slack = slack * 2 + 1) {
        char *result = render(kept, kept.length < text.length, style);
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

static char *inert(Span text, size_t max_bytes, Style style) {
    Buffer printable = {0};
    add_printable(&printable, text, "", max_bytes);
    char *result =
        printable.failed ? NULL : render_within(buffer_span(&printable), max_bytes, style);
    buffer_discard(&printable);
    return result;
}

char *inert_markdown_for(const char *trigger, const char *text, size_t max_bytes) {
    return inert(span_of(text), max_bytes, (Style){span_trim(span_of(trigger)), false});
}

char *inert_comment(const char *trigger, const char *text, size_t max_bytes) {
    return inert(span_of(text), max_bytes, (Style){span_trim(span_of(trigger)), true});
}

/* Adds a fence that `code` cannot close, and gives how much of the code fits in one. */
static size_t add_fence_for(Buffer *out, Span code) {
    size_t run = 0;
    size_t length = 0;
    buffer_add_text(out, "```");
    for (; length < code.length && !out->failed; length++) {
        run = code.start[length] == '`' ? run + 1 : 0;
        if (run == LONGEST_FENCE)
            break;
        if (run == out->length)
            buffer_add_char(out, '`');
    }
    return length;
}

char *inert_code_block(const char *language, const char *text, size_t max_bytes) {
    Buffer printable = {0};
    Buffer block = {0};
    Span name = span_of(language);
    /* Whoever approves a diff should see that it holds something hidden. */
    add_printable(&printable, span_of(text), REPLACEMENT_CHARACTER, max_bytes);
    Span code = buffer_span(&printable);
    size_t length = add_fence_for(&block, code);
    if (name.length <= LONGEST_LANGUAGE && span_made_of(name, "+-_") && !is_drawn(name))
        buffer_add(&block, name);
    buffer_add_char(&block, '\n');
    size_t opening = block.length;
    buffer_add(&block, span_first(code, length));
    buffer_add_text(&block, length < code.length ? ELLIPSIS : "");
    if (span_ends(code, "\n") && length == code.length && !block.failed)
        block.length--;
    char *result = NULL;
    if (!block.failed && !printable.failed)
        result = render_within(buffer_span(&block), max_bytes, (Style){span_of(""), true});
    /* Too little room for a block leaves only a broken piece of its fence. */
    if (result && (block.length <= opening || !span_has(span_of(result), "\n")))
        result[0] = '\0';
    buffer_discard(&printable);
    buffer_discard(&block);
    return result;
}
