#include "text/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_add(Buffer *buffer, Span span) {
    size_t needed = buffer->length + span.length + 1;
    if (buffer->failed)
        return;
    if (!buffer->bytes || needed > buffer->capacity) {
        char *grown = realloc(buffer->bytes, needed * 2);
        if (!grown) {
            buffer->failed = true;
            return;
        }
        buffer->bytes = grown;
        buffer->capacity = needed * 2;
    }
    if (span.length > 0)
        memcpy(buffer->bytes + buffer->length, span.start, span.length);
    buffer->length += span.length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, span_of(text));
}

void buffer_add_char(Buffer *buffer, char c) {
    buffer_add(buffer, (Span){&c, 1});
}

void buffer_add_json(Buffer *buffer, Span text) {
    buffer_add_char(buffer, '"');
    for (size_t i = 0; i < text.length; i++) {
        char c = text.start[i];
        if ((unsigned char)c < ' ') {
            char escape[8];
            (void)snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)c);
            buffer_add_text(buffer, escape);
            continue;
        }
        if (c == '"' || c == '\\')
            buffer_add_char(buffer, '\\');
        buffer_add_char(buffer, c);
    }
    buffer_add_char(buffer, '"');
}

Span buffer_span(const Buffer *buffer) {
    return buffer->bytes ? (Span){buffer->bytes, buffer->length} : span_of("");
}

char *buffer_finish(Buffer *buffer) {
    buffer_add_text(buffer, "");
    if (buffer->failed)
        buffer_discard(buffer);
    char *text = buffer->bytes;
    *buffer = (Buffer){0};
    return text;
}

void buffer_discard(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
