/* What kind of failure a runner's error is. */
#ifndef SHIP_FACTS_FAULT_H
#define SHIP_FACTS_FAULT_H

#include "facts/json.h"
#include "policy/event.h"

#define LONGEST_LIMIT (61 * MINUTE)

Fault read_fault(Json error, Millis now);
Fault read_linear_fault(Json error, Text message, Millis now);

/* A GraphQL error beside partial data, if waiting for a better reply is no cure for it. */
bool read_probe_fault(Json result, Fault *fault);

/* Of an error from a check's source: whether it will pass by itself. */
bool is_ci_outage(Json error);

#endif
