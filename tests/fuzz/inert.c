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
    char *made[] = {inert_markdown_for(trigger[0] == 's' ? trigger : NULL, text, data[0]),
                    inert_comment(trigger, text, data[0]), inert_code_block("diff", text, data[0])};
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++) {
        const char *fault = inert_fault(made[i], data[0], trigger, i > 0);
        assert(!fault);
        free(made[i]);
    }
    return 0;
}
