/* The addresses that follow from GITHUB_API_URL. Only text is compared: nothing is sent. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "github/access.h"
#include "github/client.h"
#include "github/host.h"
#include "report.h"

#define DOT_COM                                                                                    \
    "https://api.github.com https://api.github.com/graphql https://github.com "                    \
    "https://github.com/acme/web.git"

/* clang-format off */
static const struct {
    const char *given;
    const char *addresses; /* REST, GraphQL, web and git; NULL if it is refused */
} derived[] = {
    {NULL, DOT_COM},
    {"", DOT_COM},
    {"https://api.github.com", DOT_COM},
    {" HTTPS://API.GitHub.com:443/ \n", DOT_COM},
    {"https://GitHub.com/", DOT_COM},
    {"https://api.acme.ghe.com",
     "https://api.acme.ghe.com https://api.acme.ghe.com/graphql https://acme.ghe.com https://acme.ghe.com/acme/web.git"},
    {"https://git.example/api/v3/",
     "https://git.example/api/v3 https://git.example/api/graphql https://git.example https://git.example/acme/web.git"},
    {"https://api.example:8443/api/v3",
     "https://api.example:8443/api/v3 https://api.example:8443/api/graphql https://api.example:8443 https://api.example:8443/acme/web.git"},
    {"api.github.com", NULL},
    {"ssh://git.example/api/v3", NULL},
    {"https://me:secret@git.example/api/v3", NULL},
    {"https://git.example/api/v3?x=1", NULL},
};

static const struct {
    const char *url;
    bool gets_token, may_serve_log;
} from_dot_com[] = {
    {"https://api.github.com/repositories/1/issues?page=2", true, true},
    {"https://API.github.com:443/graphql", true, true},
    {"http://api.github.com/", false, false},
    {"https://api.github.com:8443/", false, true},
    {"https://github.com/", false, true},
    {"https://api.github.com.example/", false, true},
    {"https://api.github.com@logs.example/", false, false},
    {"https://logs.example/job.txt", false, true},
};
/* clang-format on */

static void check_addresses(const char *given, const char *expected) {
    g_autofree char *name = g_strdup_printf("GITHUB_API_URL=%s", given ? given : "(unset)");
    if (given)
        g_setenv("GITHUB_API_URL", given, TRUE);
    const char *fault = host_setup();
    if (fault) {
        report(!expected && strstr(fault, "https://HOST/api/v3"), name, fault);
        return;
    }
    g_autofree char *git = github_clone_url(&(Action){.owner = "acme", .repo = "web"});
    g_autofree char *got =
        g_strjoin(" ", host_rest_url(), host_graphql_url(), github_web_url(), git, NULL);
    report(g_strcmp0(got, expected) == 0, name, got);
}

int main(void) {
    g_unsetenv("GITHUB_API_URL");
    /* A process reads its host once. */
    EACH (row, derived) {
        int status = 0;
        if (fork() == 0) {
            check_addresses(row->given, row->addresses);
            return 0;
        }
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    host_setup();
    EACH (row, from_dot_com)
        report(host_owns(row->url) == row->gets_token &&
                   host_may_redirect_to(row->url) == row->may_serve_log,
               row->url, "the opposite");
    return 0;
}
