#include "agent/proxy.h"

#include <arpa/inet.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/sandbox.h"
#include "git/cache.h"
#include "git/environment.h"

#define MAX_CLIENTS "128"
#define MAX_LOG_BYTES (16 << 20)
#define MAX_REFUSED_HOSTS 20
#define START_MS 10000

char *proxy_host_of(const char *address) {
    g_autoptr(GRegex) form =
        g_regex_new("^(?:[a-z]+://)?(?:[^/@]*@)?((?:\\*\\.)?[a-z0-9][a-z0-9_.-]{0,252})"
                    "(?::(?:80|443)|(:[0-9]{1,5}))?(?:[/?#]|$)",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *lower = g_ascii_strdown(address, -1);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(form, lower, 0, &match)
               ? g_match_info_expand_references(match, "\\1\\2", NULL)
               : NULL;
}

static char **listed_hosts(void) {
    g_autofree char *list = g_strdup(text_from_environment("SHIP_ALLOW_HOSTS", ""));
    return g_regex_split_simple(" +", g_strstrip(g_strdelimit(list, ",\t\r\n", ' ')), 0, 0);
}

char *proxy_check(void) {
    g_auto(GStrv) entries = listed_hosts();
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *host = proxy_host_of(*entry);
        if (!host)
            return g_strdup_printf(
                "SHIP_ALLOW_HOSTS lists \"%s\". Write each as host, host:port or "
                "*.domain, with commas between.",
                *entry);
    }
    if (*entries && !program_exists("tinyproxy"))
        return g_strdup("SHIP_ALLOW_HOSTS needs tinyproxy. Run: apt install tinyproxy-bin");
    return NULL;
}

char *proxy_local_hosts(void) {
    GString *hosts = g_string_new(NULL);
    g_auto(GStrv) entries = listed_hosts();
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *host = proxy_host_of(*entry);
        if (host && g_regex_match_simple("^(localhost|127\\.0\\.0\\.1):\\d{4,}$", host, 0, 0))
            g_string_append_printf(hosts, "%s ", host);
    }
    return g_string_free(hosts, FALSE);
}

/* tinyproxy matches a plain request by its URL, and a tunnel by "host:port". */
static void add_filters(GString *filters, char *host) {
    char *port = strchr(host, ':');
    if (port)
        *port++ = '\0';
    g_autoptr(GString) name = g_string_new(host);
    g_string_replace(name, ".", "\\.", 0);
    g_string_replace(name, "*", "[a-z0-9.-]*", 0);
    g_string_append_printf(filters, "^%s:%s$\n^http://%s:%s/\n", name->str, port ? port : "443",
                           name->str, port ? port : "80");
    if (!port)
        g_string_append_printf(filters, "^%s:80$\n^http://%s/\n", name->str, name->str);
}

static bool write_settings(Action *action, const char *folder, int port) {
    g_autoptr(GString) filters = g_string_new(NULL);
    g_auto(GStrv) entries = listed_hosts();
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *host = proxy_host_of(*entry);
        if (host)
            add_filters(filters, host);
    }
    g_autofree char *settings =
        g_strdup_printf("Listen 127.0.0.1\nPort %d\nMaxClients " MAX_CLIENTS "\nTimeout 600\n"
                        "LogFile \"proxy.log\"\nLogLevel Notice\nDisableViaHeader Yes\n"
                        "Filter \"proxy.filter\"\nFilterURLs On\nFilterDefaultDeny Yes\n",
                        port);
    return cache_write(action, folder, "proxy.filter", filters->str) &&
           cache_write(action, folder, "proxy.conf", settings);
}

/* While this socket is bound the kernel gives its port to nobody else, yet tinyproxy may take it.
 */
static int reserve_port(struct sockaddr_in *address) {
    static const int on = 1;
    socklen_t length = sizeof *address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
                    bind(fd, (struct sockaddr *)address, length) != 0 ||
                    getsockname(fd, (struct sockaddr *)address, &length) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool is_ready(const Proxy *proxy, const struct sockaddr_in *address) {
    g_autofree char *path = g_build_filename(proxy->folder, "ship/proxy.sock", NULL);
    int fd = access(path, F_OK) == 0 ? socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (fd < 0)
        return false;
    bool listens = connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
    close(fd);
    return listens;
}

static bool await_ready(Proxy *proxy, Action *action, const struct sockaddr_in *address) {
    struct pollfd exits[] = {{proxy->tinyproxy.exit_fd, POLLIN, 0},
                             {proxy->bridge.exit_fd, POLLIN, 0}};
    for (int waited = 0; waited < START_MS && poll(exits, 2, 2) <= 0; waited += 2)
        if (is_ready(proxy, address))
            return true;
    g_autoptr(GString) complaint = g_string_new(NULL);
    process_read(&proxy->tinyproxy.err, complaint);
    process_read(&proxy->bridge.err, complaint);
    action_fail(action, "runner", "The sandbox's proxy did not start. %s", complaint->str);
    return false;
}

static bool launch(Proxy *proxy, Action *action, const struct sockaddr_in *address) {
    static const char socket_side[] =
        "UNIX-LISTEN:ship/proxy.sock,fork,backlog=128,max-children=" MAX_CLIENTS;
    g_autofree char *tcp_side = g_strdup_printf("TCP4:127.0.0.1:%d", ntohs(address->sin_port));
    g_autoptr(GError) error = NULL;
    if (!process_start(
            &proxy->tinyproxy,
            &(Invocation){WORDS("tinyproxy", "-d", "-c", "proxy.conf"), .directory = proxy->folder},
            &error) ||
        !process_start(&proxy->bridge,
                       &(Invocation){WORDS("socat", "-lf/dev/null", socket_side, tcp_side),
                                     .directory = proxy->folder},
                       &error)) {
        action_fail(action, "runner", "%s", error->message);
        return false;
    }
    prlimit(proxy->tinyproxy.pid, RLIMIT_FSIZE, &(struct rlimit){MAX_LOG_BYTES, MAX_LOG_BYTES},
            NULL);
    return await_ready(proxy, action, address);
}

bool proxy_start(Proxy *proxy, Action *action, const char *folder) {
    if (!program_exists("tinyproxy"))
        return true;
    struct sockaddr_in address;
    int reserved = reserve_port(&address);
    if (reserved < 0) {
        action_fail(action, "runner", "There is no free port for the sandbox's proxy.");
        return false;
    }
    proxy->folder = g_strdup(folder);
    bool started =
        write_settings(action, folder, ntohs(address.sin_port)) && launch(proxy, action, &address);
    close(reserved);
    return started;
}

void proxy_stop(Proxy *proxy) {
    process_end(&proxy->bridge);
    process_end(&proxy->tinyproxy);
    g_clear_pointer(&proxy->folder, g_free);
}

char **proxy_add_environment(const Proxy *proxy, char **environment) {
    static const char url[] = "http://127.0.0.1:" SANDBOX_PROXY_PORT;
    static const char local[] = "localhost,127.0.0.1,::1";
    static const char *const variables[][2] = {{"http_proxy", url},  {"HTTP_PROXY", url},
                                               {"https_proxy", url}, {"HTTPS_PROXY", url},
                                               {"no_proxy", local},  {"NO_PROXY", local}};
    for (size_t i = 0; proxy->folder && i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], TRUE);
    return environment;
}

json_t *proxy_refused_hosts(const Proxy *proxy) {
    static const char refusal[] = "Proxying refused on filtered url \"";
    g_autofree char *path =
        proxy->folder ? g_build_filename(proxy->folder, "proxy.log", NULL) : NULL;
    g_autofree char *log = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *hosts = json_array();
    if (!path || !g_file_get_contents(path, &log, NULL, NULL))
        return hosts;
    for (const char *at = log;
         json_array_size(hosts) < MAX_REFUSED_HOSTS && (at = strstr(at, refusal));) {
        at += strlen(refusal);
        g_autofree char *address = g_strndup(at, strcspn(at, "\"\n"));
        char *host = strchr(address, '*') ? NULL : proxy_host_of(address);
        if (host && g_hash_table_add(seen, host))
            json_array_append_new(hosts, json_string(host));
    }
    return hosts;
}
