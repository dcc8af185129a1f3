#include "comments/inert.h"

#include <assert.h>

#include "../unit/inert_properties.h"

/* The first byte chooses the size. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const triggers[] = {"@ship", "/ship", "ship"};
    if (size == 0)
        return 0;
    const char *trigger = triggers[data[0] % G_N_ELEMENTS(triggers)];
    g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
    char *inert = inert_markdown_for(trigger[0] == 's' ? trigger : NULL, text, data[0]);
    const char *fault = inert_fault(inert, data[0], trigger);
    assert(!fault);
    free(inert);
    return 0;
}
