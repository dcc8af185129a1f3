#include "comments/suggestion.h"

#include <assert.h>

#include "../unit/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = memcpy(arena_alloc(size + 1), data, size);
    Text lines = bare_suggestion(text);
    assert(lines == NULL || strstr(text, lines) != NULL);
    /* With any words beside it, it is a remark. */
    assert(bare_suggestion(textf("%s\nWhy?", text)) == NULL);
    arena_empty();
    return 0;
}
