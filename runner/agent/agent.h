/* Runs coding agents in a sandbox. docs/agents.md describes what they see. */
#ifndef SHIP_AGENT_H
#define SHIP_AGENT_H

#include "action.h"

json_t *perform_agent(Action *action);

/* The same workspace and sandbox, for commands alone. */
json_t *perform_run(Action *action);

/* Each returns NULL if all is well, else the fault and its cure. Free it with g_free. */
char *agent_check_sandbox(void);
char *agent_check_harness(const char *name_or_null);

/* The registries that set-up may reach. Free the list with g_strfreev. */
char **agent_package_hosts(void);

#endif
