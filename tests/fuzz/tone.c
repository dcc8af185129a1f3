#include "comments/tone.h"

#include <assert.h>

#include "../unit/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = memcpy(arena_alloc(size + 1), data, size);
    (void)remark_tone(text);
    (void)bot_word(text);
    (void)label_holds_merge(text);
    (void)title_holds_merge(text);
    /* Nothing that follows a hold undoes it. */
    assert(remark_tone(textf("Do not merge.\n%s", text)) == TONE_HOLD);
    arena_empty();
    return 0;
}
