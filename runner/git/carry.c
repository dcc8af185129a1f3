/* Puts a round's work on top of commits that its branch has gained since. */
#include "git/bundle.h"
#include "git/commit.h"
#include "git/git.h"
#include "git/merge.h"

json_t *perform_carry(Action *action) {
    const char *head = argument_text(action, "head");
    const char *base = argument_text(action, "base");
    const char *commit = argument_text(action, "commit");
    const char *built_on = argument_text(action, "built_on");
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository)
        return NULL;
    /* After a force push, GitHub may no longer have what the round builds on. */
    if (!bundle_take(repository, argument_text(action, "bundle")) ||
        !repository_fetch(repository, WORDS(head, commit, built_on)))
        return repository_forgive_missing(repository) ? json_object() : NULL;

    g_auto(Merge) merge = {0};
    if (!repository_is_ancestor(repository, built_on, head) ||
        !merge_commits(repository, head, commit, &merge) || !merge.clean)
        return action->error ? NULL : json_object();
    bool still_merges = *base && !repository_is_ancestor(repository, base, head);
    repository_note_published(repository, head);
    json_auto_t *result = json_object();
    return !action->error && commit_into(result, repository, merge.tree, still_merges)
               ? json_incref(result)
               : NULL;
}
