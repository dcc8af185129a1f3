#include "git/merge.h"

#include <string.h>

#include "git/bundle.h"
#include "git/commit.h"
#include "git/conflicts.h"
#include "git/environment.h"
#include "git/git.h"
#include "git/history.h"
#include "json_text.h"

void merge_clear(Merge *merge) {
    g_free(merge->tree);
    g_strfreev(merge->conflicts);
    g_clear_pointer(&merge->sides, g_array_unref);
    g_clear_pointer(&merge->notes, g_array_unref);
    if (merge->output)
        g_string_free(merge->output, TRUE);
}

char *side_id(const Sides *sides, int side) {
    return g_strndup(sides->entries[side] + strlen("100644 "), 40);
}

static const char *next_record(const Merge *merge, const char *record) {
    const char *end = merge->output->str + merge->output->len;
    return MIN(record + strlen(record) + 1, end);
}

/* Reads "MODE ID STAGE\tPATH" records, which come by path, up to an empty one. */
static const char *read_sides(Merge *merge, const char *record) {
    Sides *sides = NULL;
    for (; *record; record = next_record(merge, record)) {
        const char *path = strchr(record, '\t') + 1;
        if (!sides || !g_str_equal(sides->path, path)) {
            g_array_append_val(merge->sides, (Sides){.path = path});
            sides = &g_array_index(merge->sides, Sides, merge->sides->len - 1);
        }
        sides->entries[CLAMP(path[-2] - '1', ANCESTOR, THEIRS)] = record;
    }
    return next_record(merge, record);
}

/* Each message is a count, as many paths, its kind and its text. */
static void read_notes(Merge *merge, const char *record) {
    while (*record) {
        Note note = {.count = (int)g_ascii_strtoll(record, NULL, 10),
                     .paths = next_record(merge, record)};
        note.kind = note.paths;
        for (int i = 0; i < note.count; i++)
            note.kind = next_record(merge, note.kind);
        note.text = next_record(merge, note.kind);
        record = next_record(merge, note.text);
        if (g_str_has_prefix(note.kind, "CONFLICT"))
            g_array_append_val(merge->notes, note);
    }
}

static void list_conflicts(Merge *merge) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (guint i = 0; i < merge->sides->len; i++)
        g_strv_builder_add(paths, g_array_index(merge->sides, Sides, i).path);
    /* A folder that was split up conflicts, though none of its files does. */
    for (guint i = 0; !merge->sides->len && i < merge->notes->len; i++)
        g_strv_builder_add(paths, g_array_index(merge->notes, Note, i).paths);
    g_strfreev(merge->conflicts);
    merge->conflicts = g_strv_builder_end(paths);
    merge->clean = !*merge->conflicts;
}

/* A commit that was pushed over may be gone from GitHub, which is an answer and not a failure. */
static bool fetch_if_there(Repository *repository, const char *commit) {
    if (repository_fetch(repository, WORDS(commit)))
        return true;
    repository_forgive_missing(repository);
    return false;
}

/*
 * A squash hides from git that the base has the commits of the pull request below. For the merge
 * alone, the squash gets that one's last head as a parent. No commit is changed.
 */
static void graft_squash(Repository *repository, GitOptions options) {
    const char *head = json_text_at(repository->action->args, "squashed.head");
    const char *squash = json_text_at(repository->action->args, "squashed.commit");
    if (!*squash || !fetch_if_there(repository, head) || !fetch_if_there(repository, squash) ||
        repository_is_ancestor(repository, head, squash) || repository->action->error)
        return;
    g_autofree char *parent =
        git_line(repository, (GitOptions){0}, WORDS("log", "-1", "--format=%P", squash));
    if (parent && is_commit_id(parent))
        git_run(repository, options, WORDS("replace", "--force", "--graft", squash, parent, head));
}

bool merge_commits(Repository *repository, const char *ours, const char *theirs, Merge *merge) {
    int code;
    *merge = (Merge){.sides = g_array_new(FALSE, FALSE, sizeof(Sides)),
                     .notes = g_array_new(FALSE, FALSE, sizeof(Note))};
    g_auto(GStrv) environment =
        g_environ_setenv(git_environment(), "GIT_REPLACE_REF_BASE", "refs/ship/grafts/", TRUE);
    GitOptions options = {.environment = (const char *const *)environment};
    graft_squash(repository, options);
    if (repository->action->error)
        return false;
    options.code = &code;
    merge->output =
        git_output(repository, options, WORDS("merge-tree", "--write-tree", "-z", ours, theirs));
    if (!merge->output)
        return false;
    if (code < 0 || !is_commit_id(merge->output->str))
        return action_fail(repository->action, "git", "git could not merge %s into %s.", theirs,
                           ours);
    merge->tree = g_strdup(merge->output->str);
    read_notes(merge, read_sides(merge, next_record(merge, merge->output->str)));
    list_conflicts(merge);
    if (merge->clean && code != 0)
        return action_fail(repository->action, "git", "git found a conflict, and named none.");
    return true;
}

bool merge_fetch_sides(Repository *repository) {
    Action *action = repository->action;
    const char *head = argument_text(action, "head");
    const char *base = argument_text(action, "base");
    const char *bundle = argument_text(action, "bundle");
    /* Asked for now, so that GitHub cannot fail a commit after the work has been paid for. */
    Author author;
    if (!author_of_commits(action, &author) || (*bundle && !bundle_take(repository, bundle)) ||
        !repository_fetch(repository, WORDS(head, base)))
        return false;
    if (!*bundle)
        repository_note_published(repository, head);
    return repository_name_commits(repository, argument_text(action, "branch"), head,
                                   argument_text(action, "base_branch"), base);
}

bool merge_base_in(Repository *repository, Merge *merge) {
    /* The markers show the base's id, so they differ from any that a file already has. */
    if (!merge_commits(repository, "HEAD", argument_text(repository->action, "base"), merge) ||
        !conflicts_settle(repository, merge))
        return false;
    list_conflicts(merge);
    return true;
}

static void add_path(json_t *paths, const char *path) {
    json_array_append_new(paths, json_string_from_bytes(path, strlen(path)));
}

json_t *merge_conflicts(const Merge *merge) {
    json_t *conflicts = json_array();
    for (char **path = merge->conflicts; *path; path++)
        add_path(conflicts, *path);
    return conflicts;
}

json_t *merge_unresolved(Repository *repository, const Merge *merge, const char *tree) {
    g_autoptr(GHashTable) open = conflicts_left(repository, merge, tree);
    if (!open)
        return NULL;
    json_t *unresolved = json_array();
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(open), (GCompareFunc)g_strcmp0);
    for (const GList *path = paths; path; path = path->next)
        add_path(unresolved, path->data);
    return unresolved;
}

static json_t *unresolvable(const Merge *merge) {
    json_t *list = json_array();
    for (guint i = 0; i < merge->sides->len; i++) {
        const Sides *sides = &g_array_index(merge->sides, Sides, i);
        if (sides->unresolvable)
            json_array_append_new(
                list, json_pack("{soss}", "path",
                                json_string_from_bytes(sides->path, strlen(sides->path)), "why",
                                sides->unresolvable));
    }
    return list;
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
    json_auto_t *result =
        json_pack("{so}", "changes", history_of_base(repository, merge.conflicts));
    if (!result)
        return NULL;
    if (merge.clean)
        return commit_into(result, repository, merge.tree, true) ? json_incref(result) : NULL;
    json_object_set_new(result, "conflicts", merge_conflicts(&merge));
    json_object_set_new(result, "unresolvable", unresolvable(&merge));
    return json_incref(result);
}

static bool is_on_branch(Repository *repository, const char *commit, const char *branch) {
    g_autofree char *tip = repository_remote_tip(repository, NULL, branch);
    return tip && *tip && repository_fetch(repository, WORDS(tip)) &&
           repository_is_ancestor(repository, commit, tip);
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
