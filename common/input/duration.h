/* A length of time as people write it: 90m, 1.5h, 1h30m, "2 hours", "1 day and 6 hours". */
#ifndef SHIP_INPUT_DURATION_H
#define SHIP_INPUT_DURATION_H

#include <stdint.h>

#include "text/span.h"

/* NULL on success, or else a static sentence that names the cause. */
const char *duration_parse(Span text, int64_t *milliseconds);

#endif
