/* Makes an agent's or a log's text safe to post on GitHub. */
#ifndef SHIP_COMMENTS_INERT_H
#define SHIP_COMMENTS_INERT_H

#include <stddef.h>

/*
 * Valid UTF-8 of at most max_bytes that reads like `text`, but mentions nobody, commands no bot,
 * closes no issue, and has no HTML, image or open code fence. The caller frees it; NULL if memory
 * ran out. This covers every trigger phrase of the form @name or /name.
 */
char *inert_markdown(const char *text, size_t max_bytes);
/* The same, for a trigger phrase of any form. */
char *inert_markdown_for(const char *trigger, const char *text, size_t max_bytes);

#endif
