/* Validates what a runner and its agent say about a run. */
#ifndef SHIP_FACTS_AGENT_REPORT_H
#define SHIP_FACTS_AGENT_REPORT_H

#include "facts/json.h"
#include "policy/event.h"

/* `requests` is what people asked for, which may excuse a weaker test. Commands have no role. */
AgentRun read_agent_run(Json report, Role role, Text requests);
Usage read_usage(Json report);

#endif
