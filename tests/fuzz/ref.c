#include "input/ref.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Whatever is accepted is safe in a path, and means the same when written out again. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Ref ref;
    Ref again;
    char text[256];
    if (ref_parse((const char *)data, size, &ref))
        return 0;
    if (*ref.key) {
        assert(strspn(ref.key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == strlen(ref.key));
        assert(!ref_parse(ref.key, strlen(ref.key), &again) && strcmp(again.key, ref.key) == 0);
        return 0;
    }
    assert(ref.number > 0 && strcmp(ref.repo, ".") != 0 && strcmp(ref.repo, "..") != 0);
    assert(strspn(ref.host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") == strlen(ref.host));
    int length = snprintf(text, sizeof text, "%s/%s#%d", ref.owner, ref.repo, ref.number);
    assert(strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_./#") == (size_t)length);
    const char *problem = ref_parse(text, (size_t)length, &again);
    assert(!problem && again.number == ref.number);
    assert(strcmp(again.owner, ref.owner) == 0 && strcmp(again.repo, ref.repo) == 0);
    return 0;
}
