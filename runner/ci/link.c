#include "ci/link.h"

#include <glib.h>
#include <string.h>

#define NAME "(?!\\.\\.?/)[A-Za-z0-9_.-]{1,100}"
#define UUID "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
#define SLUG "(?<project>(?:gh|github|circleci)/" NAME "/" NAME ")"
#define NUMBER "(?<number>[0-9]{1,18})"
#define WORKFLOW "(?<workflow>" UUID ")"
#define JOB "(?<job>" UUID ")"

static GUri *parse(const char *url) {
    g_autoptr(GUri) uri =
        strlen(url) > LINK_MAX_BYTES ? NULL : g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    bool is_web =
        uri && g_uri_get_host(uri) && *g_uri_get_host(uri) && !g_uri_get_userinfo(uri) &&
        (g_str_equal(g_uri_get_scheme(uri), "https") || g_str_equal(g_uri_get_scheme(uri), "http"));
    return is_web ? g_steal_pointer(&uri) : NULL;
}

bool link_is_web(const char *url) {
    g_autoptr(GUri) uri = parse(url);
    return uri != NULL;
}

static const char *host_without(GUri *uri, const char *prefix) {
    const char *host = g_uri_get_host(uri);
    return host + (g_ascii_strncasecmp(host, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
}

static void take(const GMatchInfo *match, const char *name, char *into, size_t size) {
    g_autofree char *text = g_match_info_fetch_named(match, name);
    g_strlcpy(into, text ? text : "", size);
}

/* The patterns are tried on PATH#FRAGMENT. */
static bool read_link(const char *url, const char *api, const char *const *patterns,
                      BuildLink *link) {
    g_autoptr(GUri) uri = parse(url);
    g_autoptr(GUri) site = parse(api);
    if (!uri || !site || g_uri_get_port(uri) != g_uri_get_port(site) ||
        g_ascii_strcasecmp(host_without(uri, "app."), host_without(site, "api.")) != 0)
        return false;
    g_autofree char *place = g_strconcat(g_uri_get_path(uri), "#", g_uri_get_fragment(uri), NULL);
    for (; *patterns; patterns++) {
        g_autoptr(GRegex) regex = g_regex_new(*patterns, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, place, 0, &match))
            continue;
        take(match, "project", link->project, sizeof link->project);
        take(match, "number", link->number, sizeof link->number);
        take(match, "workflow", link->workflow, sizeof link->workflow);
        take(match, "job", link->job, sizeof link->job);
        return true;
    }
    return false;
}

bool link_to_circleci(const char *url, const char *api, BuildLink *link) {
    static const char *const patterns[] = {"/pipelines/" SLUG "/[0-9]+/workflows/" WORKFLOW
                                           "(?:/jobs/" NUMBER ")?[/#]",
                                           "/workflow(?:-run)?/" WORKFLOW "(?:/job/" JOB ")?[/#]",
                                           "(?:/jobs)?/" SLUG "/" NUMBER "[/#]", NULL};
    return read_link(url, api, patterns, link);
}

bool link_to_buildkite(const char *url, const char *api, BuildLink *link) {
    static const char *const patterns[] = {
        "/(?<project>" NAME "/" NAME ")/builds/" NUMBER "(?:/[a-z/]*)?#" JOB "?", NULL};
    if (!read_link(url, api, patterns, link))
        return false;
    g_auto(GStrv) names = g_strsplit(link->project, "/", 2);
    g_snprintf(link->project, sizeof link->project, "%s/pipelines/%s", names[0], names[1]);
    return true;
}

bool link_is_under(const char *url, const char *site) {
    size_t length = strlen(site);
    return link_is_web(url) && link_is_web(site) && g_ascii_strncasecmp(url, site, length) == 0 &&
           g_regex_match_simple("^(?:/[A-Za-z0-9/_.~%?&=#:+,-]*)?\\z", url + length, G_REGEX_RAW,
                                0) &&
           !g_regex_match_simple("(?:\\.|%2e){2}", url + length, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

char *link_setting(const char *variable, const char *otherwise) {
    const char *set = g_getenv(variable);
    g_autofree char *value = g_strstrip(g_strdup(set ? set : ""));
    for (size_t end = strlen(value); end > 0 && value[end - 1] == '/'; end--)
        value[end - 1] = '\0';
    return g_strdup(*value ? value : otherwise);
}
