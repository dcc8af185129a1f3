/* The way from a sandbox to the hosts that it may reach: a tinyproxy for each sandbox. */
#ifndef SHIP_AGENT_PROXY_H
#define SHIP_AGENT_PROXY_H

#include "action.h"
#include "process.h"

typedef struct Proxy {
    char *folder;
    GPtrArray *hosts;
    long log_read;   /* how much of its log has been searched for refusals */
    json_t *refused; /* the hosts so far, of this sandbox and those before it */
    Process tinyproxy;
    Process bridge; /* from the sandbox's socket to tinyproxy, which only speaks TCP */
} Proxy;

/* NULL if SHIP_ALLOW_HOSTS can be honoured, else the fault and its cure. */
char *proxy_check(void);

/* The hosts in SHIP_ALLOW_HOSTS, in a new list that owns its items. */
GPtrArray *proxy_allowed_hosts(void);

/*
 * Listens on ship/proxy.sock in `folder`. It goes through the runner's own proxy, or else through
 * `upstream` if that is not NULL. Without tinyproxy it does nothing, and succeeds.
 */
bool proxy_start(Proxy *proxy, Action *action, const char *folder, GPtrArray *hosts,
                 const char *upstream);
void proxy_stop(Proxy *proxy);

/* Points programs at the proxy. Like g_environ_setenv, it takes over the list and returns it. */
char **proxy_add_environment(const Proxy *proxy, char **environment);

/*
 * The allowed ports of the runner's own loopback, as "host:port" with spaces between. Programs do
 * not ask a proxy for those, so the sandbox offers them on its own loopback.
 */
char *proxy_local_hosts(const Proxy *proxy);

/* Adds to `refused` the hosts that were refused since the last call. */
void proxy_note_refusals(Proxy *proxy);

/* A URL's or an address's "host", or "host:port" unless the port is 80 or 443. NULL if malformed.
 */
char *proxy_host_of(const char *address);

#endif
