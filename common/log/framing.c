#include "log/framing.h"

#include "log/scan.h"

/* A verdict's ending is no longer than this. */
#define VERDICT_ENDING_MAX 64

/* Finds `" exited with N.` or `" failed and exited with N during STAGE.` at a line's end. */
static const char *travis_verdict(const char *at, const char *end) {
    const char *quote;

    if (at == end || end[-1] != '.')
        return NULL;
    at = end - at > VERDICT_ENDING_MAX ? end - VERDICT_ENDING_MAX : at;
    quote = memrchr(at, '"', end - at);
    return quote && (starts(quote, end, "\" exited with ") ||
                     starts(quote, end, "\" failed and exited with "))
               ? quote
               : NULL;
}

const char *travis_failure(const char *at, const char *end) {
    const char *quote = travis_verdict(at, end);

    return quote && !starts(quote, end, "\" exited with 0.") ? quote : NULL;
}
