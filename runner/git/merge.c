#include "git/merge.h"

#include <string.h>

#include "git/commit.h"
#include "git/git.h"
#include "json_text.h"

void merge_clear(Merge *merge) {
    g_free(merge->tree);
    g_strfreev(merge->conflicts);
}

static bool merge_commits(Repository *repository, const char *ours, const char *theirs,
                          Merge *merge) {
    int code;
    g_autoptr(GString) out = git_output(
        repository, (GitOptions){.code = &code},
        WORDS("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs));
    if (!out)
        return false;
    g_autoptr(GStrvBuilder) conflicts = g_strv_builder_new();
    EACH_RECORD (record, out)
        if (record != out->str && *record)
            g_strv_builder_add(conflicts, record);
    *merge = (Merge){g_strdup(out->str), g_strv_builder_end(conflicts), code == 0};
    if (!*merge->tree)
        action_fail(repository->action, "git", "git could not merge %s into %s.", theirs, ours);
    return *merge->tree;
}

bool merge_fetch_sides(Repository *repository) {
    const Action *action = repository->action;
    const char *head = argument_text(action, "head");
    const char *base = argument_text(action, "base");
    return repository_fetch(repository, WORDS(head, base)) &&
           repository_name_commits(repository, argument_text(action, "branch"), head,
                                   argument_text(action, "base_branch"), base);
}

bool merge_base_in(Repository *repository, Merge *merge) {
    /* The markers show this name. No branch can shadow it, unlike plain origin/NAME. */
    g_autofree char *theirs =
        g_strconcat("refs/remotes/origin/", argument_text(repository->action, "base_branch"), NULL);
    return merge_commits(repository, "HEAD", theirs, merge);
}

static void add_path(json_t *paths, const char *path) {
    json_array_append_new(paths, json_string_from_bytes(path, strlen(path)));
}

static void add_records(GHashTable *set, const GString *records, size_t skipped) {
    EACH_RECORD (record, records)
        g_hash_table_add(set, (char *)record + skipped);
}

static GString *files_with_markers(Repository *repository, const Merge *merge, const char *tree) {
    int code;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder,
              WORDS("grep", "-lzE", "^(<{7,} HEAD|>{7,} refs/remotes/origin/)", tree, "--"));
    words_add(builder, (const char *const *)merge->conflicts);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return git_output(repository, (GitOptions){.code = &code}, (const char *const *)words);
}

json_t *merge_unresolved(Repository *repository, const Merge *merge, const char *tree) {
    if (!*merge->conflicts)
        return json_array();
    g_autoptr(GString) changes =
        git_output(repository, (GitOptions){0},
                   WORDS("diff-tree", "-r", "-z", "--name-only", merge->tree, tree));
    g_autoptr(GString) markers = changes ? files_with_markers(repository, merge, tree) : NULL;
    if (!markers)
        return NULL;
    g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    add_records(changed, changes, 0);
    add_records(marked, markers, strlen(tree) + strlen(":"));

    json_t *unresolved = json_array();
    for (char **path = merge->conflicts; *path; path++)
        if (!g_hash_table_contains(changed, *path) || g_hash_table_contains(marked, *path))
            add_path(unresolved, *path);
    return unresolved;
}

json_t *perform_merge_base(Action *action) {
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository || !merge_fetch_sides(repository))
        return NULL;
    if (repository_is_ancestor(repository, argument_text(action, "base"), "HEAD"))
        return json_pack("{sb}", "up_to_date", true);

    g_auto(Merge) merge = {0};
    if (action->error || !merge_base_in(repository, &merge))
        return NULL;
    if (!merge.clean) {
        json_t *conflicts = json_array();
        for (char **path = merge.conflicts; *path; path++)
            add_path(conflicts, *path);
        return json_pack("{so}", "conflicts", conflicts);
    }
    json_auto_t *result = json_object();
    return commit_into(result, repository, merge.tree, true) ? json_incref(result) : NULL;
}

static bool is_on_branch(Repository *repository, const char *commit, const char *branch) {
    g_autofree char *tip = repository_remote_tip(repository, branch);
    return tip && *tip && repository_fetch(repository, WORDS(tip)) &&
           repository_is_ancestor(repository, commit, tip);
}

/* A commit that was pushed over may be gone from GitHub, which is an answer and not a failure. */
static bool fetch_if_there(Repository *repository, const char *commit) {
    if (repository_fetch(repository, WORDS(commit)))
        return true;
    const char *message = json_string_value(json_object_get(repository->action->error, "message"));
    if (message && strstr(message, "not our ref"))
        g_clear_pointer(&repository->action->error, json_decref);
    return false;
}

bool git_is_clean_merge(Action *action, const char *branch G_GNUC_UNUSED, const char *before,
                        const char *after, const char *base_branch) {
    if (!is_commit_id(before) || !is_commit_id(after) || !after[strspn(after, "0")])
        return false;
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository || !fetch_if_there(repository, after))
        return false;
    g_autofree char *line =
        git_line(repository, (GitOptions){0}, WORDS("log", "-1", "--format=%T %P", after));
    g_auto(GStrv) ids = g_strsplit(line ? line : "", " ", -1);
    g_auto(Merge) merge = {0};
    return g_strv_length(ids) == 3 && g_str_equal(ids[1], before) &&
           is_on_branch(repository, ids[2], base_branch) &&
           merge_commits(repository, before, ids[2], &merge) && merge.clean &&
           g_str_equal(merge.tree, ids[0]);
}
