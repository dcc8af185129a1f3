/* Finds values in JSON by the dotted paths that harness files use. `*` is each item of an array. */
#ifndef SHIP_AGENT_PICK_H
#define SHIP_AGENT_PICK_H

#include "json_text.h"

/* A new array of all that is found at any of `paths`. */
json_t *pick_all(json_t *value, const json_t *paths);

/* The string at the path, or NULL. */
const char *pick_text(json_t *value, const char *path);

#endif
