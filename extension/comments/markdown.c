#include "comments/markdown.h"

static void hide_comments(Markdown *markdown, Span line) {
    bool in_code = false;
    while (line.length > 0) {
        if (markdown->in_comment) {
            size_t end = span_find(line, span_of("-->"));
            markdown->in_comment = end == line.length;
            line = span_from(line, end + 3);
        } else if (!in_code && span_take(&line, "<!--")) {
            markdown->in_comment = true;
        } else {
            in_code ^= line.start[0] == '`' && span_at(line, 1) != '`';
            buffer_add_char(&markdown->visible, line.start[0]);
            line = span_from(line, 1);
        }
    }
}

bool markdown_step(Markdown *markdown, Span line) {
    bool is_indented_code = !markdown->in_paragraph && line_indent(line) >= 4;
    markdown->visible.length = 0;
    if (!markdown->in_comment && (fence_step(&markdown->fence, line) || is_indented_code)) {
        markdown->in_paragraph = false;
        buffer_add(&markdown->visible, line);
        return false;
    }
    hide_comments(markdown, line);
    Span text = span_trim(buffer_span(&markdown->visible));
    bool is_literal =
        markdown->in_literal_html ||
        span_like(text, WORDS("<pre>*", "<pre *", "<code>*", "*<pre>", "<blockquote*"));
    markdown->in_literal_html =
        is_literal && !span_like(text, WORDS("*</pre>*", "*</code>*", "*</blockquote>*"));
    markdown->in_paragraph = text.length > 0 && !span_starts(text, "#");
    return !is_literal && !span_starts(text, ">");
}
