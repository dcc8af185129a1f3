/* The arguments that tell a runner which check is meant, so that it can ask that check's source. */
#ifndef SHIP_ENGINE_CI_ORDERS_H
#define SHIP_ENGINE_CI_ORDERS_H

#include "policy/state.h"
#include "store/document.h"

void put_ci(Document *args, Text key, Text sha, const CiEvidence *known);
/* An agent's `logs`. */
void put_logs(Document *args, const State *state);
void put_rerun(Document *args, const State *state);

#endif
