#include "comments/fence.h"

size_t line_indent(Span line) {
    size_t columns = 0;
    for (size_t i = 0; ascii_among(span_at(line, i), " \t"); i++)
        columns += line.start[i] == '\t' ? 4 - columns % 4 : 1;
    return columns;
}

static Span take_marker(Span *text) {
    char c = span_at(*text, 0);
    size_t length = 0;
    while (ascii_among(c, "`~") && span_at(*text, length) == c)
        length++;
    Span marker = span_first(*text, length >= 3 ? length : 0);
    *text = span_from(*text, marker.length);
    return marker;
}

static Span after_list_marker(Span text) {
    Span rest = text;
    bool numbered = span_take_while(&rest, ascii_digit).length > 0;
    if (!span_take_any(&rest, numbered ? WORDS(". ", ") ") : WORDS("- ", "* ", "+ ")))
        return text;
    span_take_while(&rest, ascii_space);
    return rest;
}

static bool opens(Fence *fence, Span line) {
    Span text = line;
    span_take_while(&text, ascii_space);
    Span rest = after_list_marker(text);
    size_t indent = line_indent(line) + (text.length - rest.length);
    Span marker = take_marker(&rest);
    if (marker.length == 0 || (marker.start[0] == '`' && span_has(rest, "`")))
        return false;
    *fence = (Fence){marker, indent};
    return true;
}

static bool closes(const Fence *fence, Span line) {
    size_t margin = fence->indent < 4 ? 0 : fence->indent;
    if (line_indent(line) > margin + 3)
        return false;
    span_take_while(&line, ascii_space);
    Span marker = take_marker(&line);
    span_take_while(&line, ascii_space);
    return marker.length >= fence->marker.length && marker.start[0] == fence->marker.start[0] &&
           line.length == 0;
}

bool fence_step(Fence *fence, Span line) {
    if (fence->marker.length == 0)
        return opens(fence, line);
    if (closes(fence, line))
        *fence = (Fence){0};
    return true;
}
