/* What `ship doctor` asks of git. */
#include <string.h>

#include "git/author.h"
#include "git/git.h"
#include "process.h"

static char *check_version(void) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    if (process_run(&(Invocation){.argv = WORDS("git", "version")},
                    (ProcessLimits){.seconds = 10, .output_bytes = 4096}, out, err) != 0)
        return g_strdup("git is not on PATH. Install git 2.38 or later.");
    if (strverscmp(out->str, "git version 2.38") < 0)
        return g_strdup_printf("This is %s, which cannot merge without a work tree. Install git "
                               "2.38 or later.",
                               g_strstrip(out->str));
    return NULL;
}

char *git_check(void) {
    char *fault = check_version();
    const char *key = author_signing_key();
    if (!fault && key && strchr(key, '/') && !g_file_test(key, G_FILE_TEST_IS_REGULAR))
        return g_strdup_printf("SHIP_SIGNING_KEY names %s, which is not a file. Set it to the path "
                               "of an SSH key, or the id of a GPG key.",
                               key);
    return fault;
}
