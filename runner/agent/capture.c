#include "agent/capture.h"

#include "agent/transcript.h"

#define WHOLE_BYTES ((size_t)64 << 10)

Capture capture_start(void) {
    return (Capture){.start = g_string_new(NULL)};
}

void capture_add(Capture *capture, const char *bytes, size_t length) {
    if (!capture->cutter && capture->start->len + length > WHOLE_BYTES) {
        capture->cutter = log_cutter_new();
        if (!capture->cutter)
            return;
        log_cutter_feed(capture->cutter, capture->start->str, capture->start->len);
    }
    if (capture->cutter)
        log_cutter_feed(capture->cutter, bytes, length);
    else
        g_string_append_len(capture->start, bytes, (gssize)length);
}

char *capture_finish(Capture *capture) {
    g_autoptr(GString) start = capture->start;
    size_t length = 0;
    char *part = capture->cutter ? log_cutter_finish(capture->cutter, &length) : NULL;
    char *text = part ? storable_text(part, length) : storable_text(start->str, start->len);
    free(part);
    return text;
}
