#include "guard/diff_guard.h"

#include <assert.h>
#include <glib.h>
#include <stdint.h>

#include "../unit/arena.h"

/* The input is the diff and the requests at once: whatever comes before the first file is prose. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    DiffReview unasked = review_diff(text, "");
    DiffReview asked = review_diff(text, text);
    assert(!blank(unasked.suspicion) || blank(asked.suspicion));
    assert(asked.guarded.count == unasked.guarded.count);
    arena_empty();
    return 0;
}
