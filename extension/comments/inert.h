/*
 * Makes an agent's or a log's text safe to post on GitHub. Each function gives valid UTF-8 of at
 * most max_bytes, which the caller frees; NULL if memory ran out.
 */
#ifndef SHIP_COMMENTS_INERT_H
#define SHIP_COMMENTS_INERT_H

#include <stddef.h>

/*
 * Reads like `text`, but mentions nobody, commands no bot, closes no issue, and has no HTML, image
 * or open code fence. That holds even where it is not read as Markdown, as in a title, a commit
 * message, or a description that becomes one. A trigger phrase like @name or /name may be NULL.
 */
char *inert_markdown_for(const char *trigger, const char *text, size_t max_bytes);

/*
 * The same for whole paragraphs of a comment, with code left as it is. The result must start a
 * line, with a blank line between it and any other text.
 */
char *inert_comment(const char *trigger, const char *text, size_t max_bytes);

/* All of `text` as one code block of a comment. The result must stand on lines of its own. */
char *inert_code_block(const char *language, const char *text, size_t max_bytes);

#endif
