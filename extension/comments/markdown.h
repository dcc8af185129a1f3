/* Tells what a reader of the comment sees as its author's own words. */
#ifndef SHIP_COMMENTS_MARKDOWN_H
#define SHIP_COMMENTS_MARKDOWN_H

#include "comments/fence.h"
#include "text/buffer.h"

typedef struct Markdown {
    Fence fence;
    Buffer visible; /* the current line, without HTML comments */
    bool in_comment;
    bool in_literal_html;
    bool in_paragraph;
} Markdown;

/* Leaves the line's visible text in markdown->visible, and says whether it is plain prose. */
bool markdown_step(Markdown *markdown, Span line);

#endif
