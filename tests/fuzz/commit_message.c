#include "comments/commit_message.h"

#include <assert.h>

#include "../unit/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = memcpy(arena_alloc(size + 1), data, size);
    Text typed = agents_message((Conventions){.has_types = true}, "fix", text);
    (void)agents_message(conventions_of((Texts){&text, 1}), "fix", text);
    assert(typed == NULL || strcspn(typed, "\n") <= 100);
    assert(typed == NULL || strstr(typed, "[skip ci]") == NULL);
    assert(typed == NULL || strstr(typed, "\nSigned-off-by:") == NULL);
    arena_empty();
    return 0;
}
