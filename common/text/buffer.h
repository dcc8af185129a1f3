/* A growing string. After a failed allocation appends do nothing, and buffer_finish gives NULL. */
#ifndef SHIP_TEXT_BUFFER_H
#define SHIP_TEXT_BUFFER_H

#include "text/span.h"

typedef struct Buffer {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

void buffer_add(Buffer *buffer, Span span);
void buffer_add_text(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char c);
void buffer_add_json(Buffer *buffer, Span text); /* as a JSON string, with its quotes */
Span buffer_span(const Buffer *buffer);
char *buffer_finish(Buffer *buffer); /* the caller frees it */
void buffer_discard(Buffer *buffer);

#endif
