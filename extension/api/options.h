/* A mission's options and overrides, which have ship.yml's shape. */
#ifndef SHIP_API_OPTIONS_H
#define SHIP_API_OPTIONS_H

#include "store/sql.h"

/* Raises an error if they are invalid. Warnings go to the client and to `warnings`. */
Jsonb *checked_options(Jsonb *options, Texts *warnings);

/* `options` laid over an earlier session's, whose leave to auto-merge is not handed down. */
Jsonb *over_earlier_options(Jsonb *options, Jsonb *earlier, Texts *warnings);

/* `options` with `agents` laid over it, per role and per field. */
Jsonb *with_agents(Jsonb *options, Jsonb *agents, Texts *warnings);

#endif
