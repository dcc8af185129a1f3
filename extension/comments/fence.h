/* Follows Markdown's fenced code blocks, line by line. */
#ifndef SHIP_COMMENTS_FENCE_H
#define SHIP_COMMENTS_FENCE_H

#include "text/span.h"

typedef struct Fence {
    Span marker; /* the open block's run of backticks or tildes; empty outside one */
    size_t indent;
} Fence;

/* Whether this line is code, or opens or closes a block of it. */
bool fence_step(Fence *fence, Span line);
size_t line_indent(Span line); /* in columns */

#endif
