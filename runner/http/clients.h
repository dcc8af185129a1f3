/*
 * Bounds connections and buffered bodies. At either bound the slowest client is dropped and the
 * newcomer is served, so idle or slow clients cannot keep a webhook out. Only libmicrohttpd's one
 * thread calls these.
 */
#ifndef SHIP_HTTP_CLIENTS_H
#define SHIP_HTTP_CLIENTS_H

#include <stdbool.h>

#include "http/request.h"

#define CLIENTS_MAX 400

typedef struct Client {
    GList link;
    int socket;
    bool dropped;
    bool with_worker; /* a worker has the request, so the client is not the one that is slow */
    size_t received;
    Request request; /* its body is NULL between requests */
} Client;

Client *client_open(struct MHD_Connection *connection);
void client_close(Client *client);

/* Counts the client as the most recent. */
void client_touch(Client *client);

/* Adds to the request's body. False if there is no room, even without the slow clients. */
bool client_buffer(Client *client, const char *bytes, size_t length);
void client_release_body(Client *client);

#endif
