/* A pull request or ticket, as a pasted URL or as owner/repo#12. */
#ifndef SHIP_INPUT_REF_H
#define SHIP_INPUT_REF_H

#include <stddef.h>

typedef enum RefKind {
    REF_EITHER,
    REF_PULL_REQUEST,
    REF_TICKET
} RefKind;

typedef struct Ref {
    char owner[101]; /* lower case, as is repo */
    char repo[101];
    int number;
    RefKind kind;
} Ref;

/* NULL on success, or else a static sentence that names the cause. */
const char *ref_parse(const char *text, size_t length, Ref *ref);

#endif
