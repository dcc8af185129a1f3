/* Reads which hosts this machine's package managers use, for `ship doctor` to offer. */
#include <string.h>

#include "agent/agent.h"
#include "agent/proxy.h"

static const char *const variables[] = {"npm_config_registry",
                                        "NPM_CONFIG_REGISTRY",
                                        "YARN_NPM_REGISTRY_SERVER",
                                        "PIP_INDEX_URL",
                                        "PIP_EXTRA_INDEX_URL",
                                        "UV_DEFAULT_INDEX",
                                        "UV_INDEX_URL",
                                        "GOPROXY"};

/* Those that are not absolute are in the home folder. */
static const char *const files[] = {"/etc/npmrc",
                                    ".npmrc",
                                    ".yarnrc",
                                    ".yarnrc.yml",
                                    "/etc/pip.conf",
                                    ".pip/pip.conf",
                                    ".config/pip/pip.conf",
                                    ".config/uv/uv.toml",
                                    ".cargo/config",
                                    ".cargo/config.toml",
                                    ".m2/settings.xml",
                                    ".config/go/env",
                                    "/etc/gemrc",
                                    ".gemrc",
                                    ".bundle/config",
                                    ".condarc"};

static void add_hosts(GHashTable *hosts, const char *text) {
    /* The first branch passes over comments, and XML's namespaces and schemas. */
    g_autoptr(GRegex) url =
        g_regex_new("(?:^\\s*[#;].*|(?s:<!--.*?-->)|<settings[^>]*>)|(https?://[^\\s\"'<>,|]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(url, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *address = g_match_info_fetch(match, 1);
        char *host = address ? proxy_host_of(address) : NULL;
        if (host)
            g_hash_table_add(hosts, host);
    }
}

/* Asking a tool gives its built-in default too, which no file holds. */
static void ask(GHashTable *hosts, const char *const *argv) {
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    if (process_run(&(Invocation){argv, (const char *const *)environment, .directory = "/"},
                    (ProcessLimits){.seconds = 10, .output_bytes = 65536}, out, err) == 0)
        add_hosts(hosts, out->str);
}

static int alphabetically(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char **agent_package_hosts(void) {
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        add_hosts(hosts, g_getenv(variables[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path =
            g_build_filename(*files[i] == '/' ? "/" : g_get_home_dir(), files[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            add_hosts(hosts, text);
    }
    ask(hosts, WORDS("npm", "config", "get", "registry", "--no-update-notifier"));
    ask(hosts, WORDS("go", "env", "GOPROXY"));
    ask(hosts, WORDS("gem", "sources", "--list"));

    guint count;
    g_autofree char **sorted = (char **)g_hash_table_get_keys_as_array(hosts, &count);
    qsort(sorted, count, sizeof *sorted, alphabetically);
    return g_strdupv(sorted);
}
