#include "ci/link.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

static void check_ids(const BuildLink *link) {
    g_autofree char *path =
        g_strjoin("/", "", link->project, link->number, link->workflow, link->job, "", NULL);
    g_assert_true(g_regex_match_simple("^[A-Za-z0-9_./-]*\\z", path, G_REGEX_RAW, 0));
    g_assert_true(!strstr(path, "/../") && !strstr(path, "/./"));
    g_assert_true(*link->number || *link->workflow);
}

/* Whatever is taken from a link is safe in a path, and a link under a site is on that host. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *url = g_strndup(size ? (const char *)data : "", size);
    BuildLink link;
    if (link_to_circleci(url, "https://circleci.com", &link))
        check_ids(&link);
    if (link_to_buildkite(url, "https://api.buildkite.com", &link))
        check_ids(&link);
    if (link_is_under(url, "https://ci.example.com")) {
        g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
        g_assert_true(g_ascii_strcasecmp(g_uri_get_host(uri), "ci.example.com") == 0);
        g_assert_true(!strstr(url, "..") && !strpbrk(url, " \n'\"`$;\\"));
    }
    return 0;
}
