/* Keeps a URL of one host from being taken for a repository on another. Call these inside SPI. */
#ifndef SHIP_API_HOST_H
#define SHIP_API_HOST_H

#include "input/ref.h"
#include "store/sql.h"

void host_require(const Ref *ref);
void host_keep(const pg_uuid_t *session, const Ref *ref);
/* `url` is where a runner says that its GitHub's pages are, or blank. */
void host_learn(int64 runner, Text url);

#endif
