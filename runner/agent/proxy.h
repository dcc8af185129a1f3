/* The way from a sandbox to the hosts in SHIP_ALLOW_HOSTS: a tinyproxy for each run. */
#ifndef SHIP_AGENT_PROXY_H
#define SHIP_AGENT_PROXY_H

#include "action.h"
#include "process.h"

typedef struct Proxy {
    char *folder;
    Process tinyproxy;
    Process bridge; /* from the sandbox's socket to tinyproxy, which only speaks TCP */
} Proxy;

/* NULL if SHIP_ALLOW_HOSTS can be honoured, else the fault and its cure. */
char *proxy_check(void);

/* Listens on ship/proxy.sock in `folder`. Without tinyproxy it does nothing, and succeeds. */
bool proxy_start(Proxy *proxy, Action *action, const char *folder);
void proxy_stop(Proxy *proxy);

/* Points programs at the proxy. Like g_environ_setenv, it takes over the list and returns it. */
char **proxy_add_environment(const Proxy *proxy, char **environment);

/*
 * The listed ports of the runner's own loopback, as "host:port" with spaces between. Programs do
 * not ask a proxy for those, so the sandbox offers them on its own loopback.
 */
char *proxy_local_hosts(void);

json_t *proxy_refused_hosts(const Proxy *proxy);

/* A URL's or an address's "host", or "host:port" unless the port is 80 or 443. NULL if malformed.
 */
char *proxy_host_of(const char *address);

#endif
