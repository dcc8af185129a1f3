/* Keeps out of a comment what its reader could not see. */
#ifndef SHIP_COMMENTS_PRINTABLE_H
#define SHIP_COMMENTS_PRINTABLE_H

#include "text/buffer.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/*
 * Adds valid UTF-8 with LF line ends and no colours, with `for_hidden` in place of each control
 * character. Stops soon after `enough` bytes.
 */
void add_printable(Buffer *out, Span text, const char *for_hidden, size_t enough);

#endif
