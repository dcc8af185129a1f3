/* Lays one set of settings over another, key by key. Both have ship.yml's shape. */
#ifndef SHIP_ENGINE_LAYERS_H
#define SHIP_ENGINE_LAYERS_H

#include "facts/json.h"

typedef enum NullAbove {
    NULL_DEFERS, /* to the layer below, as an option does to ship.yml */
    NULL_UNSETS  /* what is below, as an override does an option */
} NullAbove;

Json settings_over(Json below, Json above, NullAbove null);

#endif
