#ifndef SHIP_HTTP_LISTENER_H
#define SHIP_HTTP_LISTENER_H

#include <glib.h>

/*
 * Listens on HOST:PORT, [IPV6]:PORT, or a bare port of the loopback address. Returns the socket and
 * the URL that reaches it, or -1 after setting the error.
 */
int listener_open(const char *address, char **url, GError **error);

#endif
