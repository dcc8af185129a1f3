/* What a file does for a repository's checks, judged by its path. */
#ifndef SHIP_GUARD_FILE_ROLE_H
#define SHIP_GUARD_FILE_ROLE_H

#include "text/span.h"

/* Bits, so that a rule can name several. */
typedef enum FileRole {
    FILE_OTHER = 0,
    FILE_SOURCE = 1, /* it may hold tests and suppressions too */
    FILE_TEST = 2,
    FILE_FIXTURE = 4,   /* what tests read or compare with */
    FILE_CI = 8,        /* a workflow, or another system's definition */
    FILE_SETTINGS = 16, /* of a test runner, a linter or a build, or a script that runs one */
    FILE_SHIP = 32
} FileRole;

FileRole file_role(Span path);
/* Whether test runners find the file by its name, wherever it is. */
bool file_is_named_as_test(Span path);
/* Whether a file among the tests serves them, rather than being one. */
bool file_supports_tests(Span path);
bool file_is_shell_script(Span path);
Span file_name(Span path);

#endif
