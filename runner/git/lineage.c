/* How a stack's commits stand to their base. */
#include "git/git.h"
#include "git/repository.h"
#include "json_text.h"

#define MAX_LAYER_COMMITS 250

json_t *git_inspect_lineage(Action *action, const json_t *argument) {
    const char *head = json_text_at(argument, "head");
    const char *base = json_text_at(argument, "base");
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository || !repository_fetch(repository, WORDS(head, base)))
        return NULL;
    bool holds = repository_is_ancestor(repository, base, head);
    return action->error ? NULL : json_pack("{sb}", "holds_base", holds);
}

/* The lines that the newest commits add and remove, without their places or surroundings. */
static char *changes_of(Repository *repository, const char *tip, guint count) {
    g_autofree char *limit = g_strdup_printf("-%u", count);
    g_autoptr(GString) log = git_output(
        repository, (GitOptions){0},
        WORDS("log", limit, "--no-merges", "--first-parent", "-U0", "--format=commit %H", tip));
    g_autoptr(GString) ids =
        log ? git_output(repository, (GitOptions){.input = log}, WORDS("patch-id", "--stable"))
            : NULL;
    g_autoptr(GRegex) commits = g_regex_new(" \\w+$", G_REGEX_MULTILINE, 0, NULL);
    return ids ? g_regex_replace_literal(commits, ids->str, -1, 0, "", 0, NULL) : NULL;
}

static char **own_commits(Repository *repository, const char *tip, const char *const *bases) {
    g_autoptr(GString) range = g_string_new(tip);
    for (; *bases; bases++) {
        g_autofree char *base = repository_remote_tip(repository, NULL, *bases);
        if (!base || (*base && !repository_fetch(repository, WORDS(base))))
            return NULL;
        if (*base)
            g_string_append_printf(range, "\n^%s", base);
    }
    return git_list(repository, (GitOptions){.input = g_string_append_c(range, '\n')}, "\n",
                    WORDS("rev-list", "--topo-order", "--stdin"));
}

bool git_only_rebases(Action *action, const char *before, const char *after,
                      const char *const *bases) {
    if (!is_commit_id(before) || !is_commit_id(after))
        return false;
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository)
        return false;
    if (!repository_fetch(repository, WORDS(before, after))) {
        repository_forgive_missing(repository);
        return false;
    }
    g_auto(GStrv) commits = own_commits(repository, after, bases);
    guint count = commits ? g_strv_length(commits) : 0;
    if (count == 0 || count > MAX_LAYER_COMMITS)
        return false;
    /* On the same footing as before, it would have dropped or reworded something. */
    g_autofree char *footing = git_line(repository, (GitOptions){0},
                                        WORDS("log", "-1", "--format=%P", commits[count - 1]));
    if (!footing || !is_commit_id(footing) || repository_is_ancestor(repository, footing, before))
        return false;
    g_autofree char *old = changes_of(repository, before, count);
    g_autofree char *new = old ? changes_of(repository, after, count) : NULL;
    return new &&g_str_equal(old, new);
}
