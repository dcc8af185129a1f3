/* The HTTP server of `ship serve --listen`: webhooks, the API and the console. */
#ifndef SHIP_HTTP_HTTP_H
#define SHIP_HTTP_HTTP_H

#include <stdbool.h>

/* Serves HOST:PORT on threads of its own. False after logging why it cannot. */
bool http_start(const char *listen);
void http_stop(void);

#endif
