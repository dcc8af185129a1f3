#include "http/clients.h"

#include <sys/socket.h>

#define BUFFERED_MAX ((size_t)128 * 1024 * 1024)

static GQueue clients = G_QUEUE_INIT; /* the one whose request began longest ago is first */
static size_t buffered;

void client_release_body(Client *client) {
    GString *body = g_steal_pointer(&client->request.body);

    if (body) {
        buffered -= body->len;
        g_string_free(body, TRUE);
    }
}

static bool holds_memory(const Client *client) {
    return client->request.body && client->request.body->len > 0;
}

static bool drop_slowest(const Client *spared, bool for_memory) {
    for (GList *link = clients.head; link; link = link->next) {
        Client *client = link->data;

        if (client == spared || client->with_worker || (for_memory && !holds_memory(client)))
            continue;
        g_queue_unlink(&clients, link);
        client->dropped = true;
        client_release_body(client);
        /* libmicrohttpd sees the end of the stream, and closes the connection. */
        shutdown(client->socket, SHUT_RDWR);
        return true;
    }
    return false;
}

Client *client_open(struct MHD_Connection *connection) {
    Client *client = g_new0(Client, 1);

    client->link.data = client;
    client->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (clients.length >= CLIENTS_MAX)
        drop_slowest(NULL, false);
    g_queue_push_tail_link(&clients, &client->link);
    return client;
}

void client_close(Client *client) {
    if (!client->dropped)
        g_queue_unlink(&clients, &client->link);
    client_release_body(client);
    g_free(client);
}

void client_touch(Client *client) {
    g_queue_unlink(&clients, &client->link);
    g_queue_push_tail_link(&clients, &client->link);
}

bool client_buffer(Client *client, const char *bytes, size_t length) {
    while (buffered + length > BUFFERED_MAX)
        if (!drop_slowest(client, true))
            return false;
    g_string_append_len(client->request.body, bytes, (gssize)length);
    buffered += length;
    return true;
}
