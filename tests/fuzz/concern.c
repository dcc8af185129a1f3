#include "workflows/concern.h"

#include <assert.h>

#include "../unit/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = memcpy(arena_alloc(size + 1), data, size);
    (void)concern_of_check(text);
    (void)words_blame_the_account(text);
    (void)words_blame_the_machine(text);
    (void)words_show_a_fault(text);
    /* No name of a job or a workflow takes a failed test from the agent. */
    assert(concern_of_job("Run the tests", text, text) == CONCERN_CODE);
    arena_empty();
    return 0;
}
