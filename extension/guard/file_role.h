/* What a file does for a repository's checks, judged by its path. */
#ifndef SHIP_GUARD_FILE_ROLE_H
#define SHIP_GUARD_FILE_ROLE_H

#include "text/span.h"

/* Bits, so that a rule can name several. */
typedef enum FileRole {
    FILE_OTHER = 0,
    FILE_TEST = 1,
    FILE_RUST = 2, /* source that may hold tests too */
    FILE_CI = 4,
    FILE_SETTINGS = 8, /* of a test runner, a linter or a build */
    FILE_SHIP = 16
} FileRole;

FileRole file_role(Span path);
/* Whether test runners find the file by its name, wherever it is. */
bool file_is_named_as_test(Span path);
/* Whether a file among the tests serves them, rather than being one. */
bool file_supports_tests(Span path);
Span file_name(Span path);

#endif
