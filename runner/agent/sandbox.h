/* What a sandbox sees: bubblewrap's command line, and the environment inside. */
#ifndef SHIP_AGENT_SANDBOX_H
#define SHIP_AGENT_SANDBOX_H

#include "agent/program.h"

/* Ports of the sandbox's own loopback, chosen to be out of the way of a project's tests. */
#define SANDBOX_RELAY_PORT "28471"
#define SANDBOX_PROXY_PORT "28472"

#define SANDBOX_HOME "/ship/home"

/*
 * Starts a command line for a sandbox with no network that sees, read-only, the system's programs,
 * the toolchains and `program`. Its /tmp is the folder `tmp`, or else in memory. `options` are
 * further ones for bubblewrap. The command's words come next.
 */
GStrvBuilder *sandbox_command(const Program *program, const char *tmp, const char *const *options);

/* A stranger's code does not get the operator's variables, which may hold secrets. */
char **sandbox_environment(bool for_stranger);

/* Runs a program in a bare sandbox. NULL if it succeeds, else what it printed. */
char *sandbox_try(const Program *program, const char *argument);

#endif
