#include "guard/diff_guard.h"

#include <assert.h>
#include <glib.h>
#include <stdint.h>

/* The input is the diff and the requests at once: whatever comes before the first file is prose. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    char reason[100];
    bool unasked = diff_weakens_checks(text, "", reason, sizeof reason);
    bool asked = diff_weakens_checks(text, text, reason, sizeof reason);
    assert(asked == (reason[0] != '\0'));
    assert(unasked || !asked);
    return 0;
}
