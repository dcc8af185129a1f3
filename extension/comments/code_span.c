/*
 * A link, an address or a table can take a backtick for itself, which turns the code after it into
 * prose. Rather than parse all of these, this gives up on a paragraph at the first sign of one.
 */
#include "comments/code_span.h"

/* GitHub's parser does not pair very long runs. */
#define MOST_BACKTICKS 16

static bool is_backtick(char c) {
    return c == '`';
}

static bool in_table_rule(char c) {
    return ascii_among(c, "|-: \t>");
}

CodeSpans code_spans_of(Span text) {
    Span line;
    while (span_take_line(&text, &line)) {
        Span rule = span_take_while(&line, in_table_rule);
        if (line.length == 0 && span_has(rule, "-") && span_like(rule, WORDS("*|*", "*:*")))
            return (CodeSpans){.may_be_table = true};
    }
    return (CodeSpans){0};
}

void code_spans_start_line(CodeSpans *spans, Span line) {
    spans->line_opens_comment = span_has(line, "<!--");
    spans->in_address = false;
    span_take_while(&line, ascii_space);
    if (line.length == 0)
        spans->in_doubt = spans->after_bracket = false;
}

static bool is_plain_link_target(Span rest) {
    span_take_until(&rest, "()`\"'<\\");
    return span_starts(rest, ")");
}

static bool can_hold(const CodeSpans *spans, Span code) {
    bool splits_cell = spans->may_be_table && span_count(code, "|") > span_count(code, "\\|");
    bool defines_link = spans->after_bracket && span_has(code, "]:");
    /* The reader of commands counts backticks to tell whether an HTML comment is in code. */
    bool hides_commands = spans->line_opens_comment && span_has(code, "`");
    return !splits_cell && !defines_link && !hides_commands;
}

static size_t span_length(const CodeSpans *spans, Span text) {
    Span rest = text;
    size_t opening = span_take_while(&rest, is_backtick).length;
    while (rest.length > 0 && opening <= MOST_BACKTICKS) {
        span_take_until(&rest, "`");
        if (span_take_while(&rest, is_backtick).length != opening)
            continue;
        size_t length = text.length - rest.length;
        return can_hold(spans, span_from(span_first(text, length - opening), opening)) ? length : 0;
    }
    return 0;
}

size_t code_spans_step(CodeSpans *spans, char before, Span rest) {
    char c = span_at(rest, 0);
    if (spans->in_doubt)
        return 0;
    if (c == '`') {
        size_t length = before == '\\' || spans->in_address ? 0 : span_length(spans, rest);
        spans->in_doubt = length == 0;
        return length;
    }
    spans->after_bracket |= c == '[';
    spans->in_address =
        !ascii_space(c) && (spans->in_address || span_like(rest, WORDS("<*", "://*", "www.*")));
    /* A footnote that is not defined is shown as it was typed, backticks and all. */
    bool may_be_footnote = before == '[' && ascii_among(c, "^\\&");
    spans->in_doubt =
        may_be_footnote || (before == ']' && c == '(' && !is_plain_link_target(span_from(rest, 1)));
    return 0;
}
