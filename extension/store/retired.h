/* What became of stored names that are no longer in use. */
#ifndef SHIP_STORE_RETIRED_H
#define SHIP_STORE_RETIRED_H

typedef struct Retired {
    const char *was; /* NULL ends the list */
    const char *now; /* NULL if what was stored is dropped */
} Retired;

extern const Retired retired_names[];

#endif
