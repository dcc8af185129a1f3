/* Finds the pushes whose changes a later head has taken back. */
#include "git/git.h"
#include "git/repository.h"
#include "json_text.h"

static char **paths_between(Repository *repository, const char *from, const char *to) {
    return git_list(repository, (GitOptions){0}, "\n",
                    WORDS("diff-tree", "-r", "--name-only", "--no-renames", from, to));
}

/* By `git revert`, or by any means that leaves each of its files as it was before. */
static bool commit_is_undone(Repository *repository, const char *commit, const char *head) {
    g_autofree char *parent = g_strconcat(commit, "^", NULL);
    g_autofree char *grep = g_strconcat("--grep=This reverts commit ", commit, NULL);
    g_autofree char *revert =
        git_line(repository, (GitOptions){0},
                 WORDS("log", "-1", "--format=%H", grep, head, "--not", commit));
    if (!revert || *revert)
        return revert != NULL;
    g_auto(GStrv) touched = paths_between(repository, parent, commit);
    g_auto(GStrv) differing = touched ? paths_between(repository, parent, head) : NULL;
    for (char **path = touched; differing && *path; path++)
        if (g_strv_contains((const char *const *)differing, *path))
            return false;
    return differing && *touched;
}

static bool push_is_undone(Repository *repository, const json_t *push, const char *head) {
    const char *before = json_text_at(push, "before");
    const char *commit = json_text_at(push, "commit");
    if (!is_commit_id(before) || !is_commit_id(commit))
        return false;
    /* GitHub drops only what no branch holds. */
    if (!repository_fetch(repository, WORDS(commit)))
        return repository_forgive_missing(repository);
    g_auto(GStrv) edits =
        git_list(repository, (GitOptions){0}, "\n",
                 WORDS("rev-list", "--first-parent", "--no-merges", commit, "--not", before));
    for (char **edit = edits; edit && *edit; edit++)
        if (commit_is_undone(repository, *edit, head))
            return true;
    return false;
}

json_t *git_inspect_undone(Action *action, const json_t *argument) {
    const char *head = json_text_at(argument, "head");
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository || !repository_fetch(repository, WORDS(head)))
        return NULL;
    json_auto_t *undone = json_array();
    size_t index;
    json_t *push;
    json_array_foreach (json_at(argument, "pushes"), index, push) {
        if (push_is_undone(repository, push, head))
            json_array_append(undone, json_at(push, "commit"));
        if (action->error)
            return NULL;
    }
    return json_incref(undone);
}
