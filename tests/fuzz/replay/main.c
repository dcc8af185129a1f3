/* Gives a harness the named files, as libFuzzer would, so that the tests need no clang. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        g_autofree char *input = NULL;
        gsize size;
        g_assert_true(g_file_get_contents(argv[i], &input, &size, NULL));
        LLVMFuzzerTestOneInput((const uint8_t *)input, size);
        printf("ok %s\n", argv[i]);
    }
    return 0;
}
