/* Finds the `code spans` that GitHub is sure to read as code. */
#ifndef SHIP_COMMENTS_CODE_SPAN_H
#define SHIP_COMMENTS_CODE_SPAN_H

#include "text/span.h"

typedef struct CodeSpans {
    bool may_be_table; /* where a pipe ends a cell, even between backticks */
    bool in_doubt;     /* about how backticks pair up, until the paragraph ends */
    bool after_bracket;
    bool in_address;
    bool line_opens_comment;
} CodeSpans;

CodeSpans code_spans_of(Span text);
/* Call it before each line. A blank one ends the paragraph. */
void code_spans_start_line(CodeSpans *spans, Span line);
/*
 * Call it at each byte outside a span, with the rest of the line. Gives the length of the span that
 * starts there, with its backticks, or 0.
 */
size_t code_spans_step(CodeSpans *spans, char before, Span rest);

#endif
