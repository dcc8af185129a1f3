#include "http/listener.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <string.h>
#include <sys/socket.h>

static GSocketAddress *resolve(const char *address, GError **error) {
    const char *colon = strrchr(address, ':');
    guint64 port = 0;

    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : address, 10, 0, G_MAXUINT16, &port, NULL)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                            "it is not HOST:PORT, such as 127.0.0.1:8080");
        return NULL;
    }
    g_autofree char *host =
        colon > address ? g_strndup(address, (gsize)(colon - address)) : g_strdup("127.0.0.1");
    g_autoptr(GSocketConnectable) name = g_network_address_parse(host, (guint16)port, error);
    if (!name)
        return NULL;
    g_autoptr(GSocketAddressEnumerator) addresses = g_socket_connectable_enumerate(name);
    return g_socket_address_enumerator_next(addresses, NULL, error);
}

static char *url_of(GSocket *socket) {
    g_autoptr(GSocketAddress) local = g_socket_get_local_address(socket, NULL);
    GInetAddress *address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(local));
    g_autofree char *host = g_inet_address_get_is_any(address) ? g_strdup(g_get_host_name())
                                                               : g_inet_address_to_string(address);

    return g_uri_join(G_URI_FLAGS_NONE, "http", NULL, host,
                      g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(local)), "", NULL, NULL);
}

int listener_open(const char *address, char **url, GError **error) {
    g_autoptr(GSocketAddress) local = resolve(address, error);
    if (!local)
        return -1;
    g_autoptr(GSocket) socket = g_socket_new(g_socket_address_get_family(local),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!socket)
        return -1;
    g_socket_set_listen_backlog(socket, SOMAXCONN);
    if (!g_socket_bind(socket, local, TRUE, error) || !g_socket_listen(socket, error))
        return -1;
    *url = url_of(socket);
    return fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0);
}
