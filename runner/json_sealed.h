/*
 * Parts of a reply that the runner only passes on. Parsing them and writing them out again would
 * be most of its work, so they stay text, inside a value that only json_append_clean looks into.
 */
#ifndef SHIP_JSON_SEALED_H
#define SHIP_JSON_SEALED_H

#include <jansson.h>

/* As json_from_bytes, but seals each object that is three keys down, such as data.repository.pr. */
json_t *json_sealed_from_bytes(const char *bytes, size_t length);

/* NULL unless the value is sealed. The text has not been checked to be JSON. */
const char *json_sealed_text(const json_t *value);

/* Parses this member, if it is sealed. */
void json_unseal(json_t *object, const char *key);

#endif
