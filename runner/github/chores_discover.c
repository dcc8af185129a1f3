/* Lists the repositories that a GitHub App is installed on. */
#include "github/client.h"
#include "github/chores.h"
#include "json_text.h"

/* Every page. `key` names the member that holds a page's items, or is "" for the page itself. */
static json_t *list_all(Action *action, GithubRequest request, const char *key) {
    json_auto_t *items = json_array();
    g_autofree char *next = g_strdup(request.path);
    while (next) {
        g_auto(GithubReply) page = {0};
        request.path = next;
        if (!github_send(action, &request, &page))
            return NULL;
        json_array_extend(items, json_at(page.body, key));
        g_free(next);
        next = g_steal_pointer(&page.next);
    }
    return json_incref(items);
}

static json_t *repositories_of(Action *action, const json_t *installation) {
    g_autofree char *path =
        g_strdup_printf("/app/installations/%" JSON_INTEGER_FORMAT "/access_tokens",
                        json_integer_at(installation, "id"));
    json_auto_t *scope = json_pack("{s:{s:s}}", "permissions", "metadata", "read");
    json_auto_t *grant = github_fetch(
        action, &(GithubRequest){.method = "POST", .path = path, .body = scope, .as_app = true});
    if (!grant)
        return NULL;
    GithubRequest request = {.path = "/installation/repositories?per_page=100",
                             .token = json_text_at(grant, "token")};
    return list_all(action, request, "repositories");
}

json_t *perform_discover(Action *action) {
    json_auto_t *installations = list_all(
        action, (GithubRequest){.path = "/app/installations?per_page=100", .as_app = true}, "");
    if (!installations)
        return NULL;
    json_auto_t *names = json_array();
    for (size_t i = 0; i < json_array_size(installations); i++) {
        json_auto_t *repositories = repositories_of(action, json_array_get(installations, i));
        /* One installation that is suspended or gone must not hide the others. */
        if (!repositories && !github_forgive(action, 403) && !github_forgive(action, 404))
            return NULL;
        for (size_t j = 0; j < json_array_size(repositories); j++)
            json_array_append(names, json_at(json_array_get(repositories, j), "full_name"));
    }
    return json_pack("{s:O}", "repositories", names);
}
