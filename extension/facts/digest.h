/* A short, stable name for a text. */
#ifndef SHIP_FACTS_DIGEST_H
#define SHIP_FACTS_DIGEST_H

#include "common/hashfn.h"

#include "policy/values.h"

static inline Text digest(Text text) {
    uint64 hash = hash_bytes_extended((const unsigned char *)text, (int)strlen(text), 0);

    return psprintf("%016llx", (unsigned long long)hash);
}

#endif
