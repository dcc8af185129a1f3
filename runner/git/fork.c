#include "git/fork.h"

#include <glib.h>

#include "json_text.h"

bool is_from_fork(const Action *action) {
    return json_object_get(action->args, "fork") != NULL;
}

Remote *fork_new(const Action *action) {
    const char *name = json_text_at(action->args, "fork");
    g_autofree char *own = g_strconcat(action->owner, "/", action->repo, NULL);
    /* GitHub drops ".git" from an address, so such a name could lead to the base repository. */
    if (!g_regex_match_simple("^\\w[\\w-]*/(?!\\.\\.?$)[\\w.-]+(?<!\\.git)$", name,
                              G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0) ||
        g_ascii_strcasecmp(name, own) == 0)
        return NULL;
    g_auto(GStrv) names = g_strsplit(name, "/", 2);
    Remote fork = {g_strdup(names[0]), g_strdup(names[1]), .is_fork = true};
    return g_memdup2(&fork, sizeof fork);
}

void fork_free(Remote *fork) {
    g_free(fork->owner);
    g_free(fork->repo);
    g_free(fork);
}
