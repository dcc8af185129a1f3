/* Pushes a recorded commit, only ever adding to the head that ship last saw. */
#include "github/access.h"
#include "git/commit.h"
#include "git/git.h"

static bool holds(Repository *repository, const char *tip, const char *commit) {
    int code;
    return repository_fetch(repository, WORDS(tip)) &&
           git_run(repository, (GitOptions){.code = &code}, WORDS("cat-file", "-e", commit)) &&
           code == 0 && repository_is_ancestor(repository, commit, tip);
}

/* The result, if the branch is no longer where the push expects it. Otherwise NULL. */
static json_t *settled(Repository *repository) {
    const Action *action = repository->action;
    const char *commit = argument_text(action, "commit");
    g_autofree char *tip = repository_remote_tip(repository, argument_text(action, "branch"));
    if (!tip || g_str_equal(tip, argument_text(action, "expected")))
        return NULL;
    bool pushed = g_str_equal(tip, commit) || (*tip && holds(repository, tip, commit));
    return action->error ? NULL : json_pack("{sb}", pushed ? "pushed" : "moved", true);
}

static bool only_adds(Repository *repository) {
    Action *action = repository->action;
    const char *expected = argument_text(action, "expected");
    if (!*expected || repository_is_ancestor(repository, expected, argument_text(action, "commit")))
        return true;
    if (!action->error)
        action_fail(action, "runner", "Refused to push a commit that does not follow %s.",
                    expected);
    return false;
}

/* The lease makes GitHub compare and swap. It forces nothing, since the commit only adds. */
static json_t *push(Repository *repository) {
    Action *action = repository->action;
    const char *branch = argument_text(action, "branch");
    g_autofree char *lease = g_strdup_printf("--force-with-lease=refs/heads/%s:%s", branch,
                                             argument_text(action, "expected"));
    g_autofree char *refspec =
        g_strdup_printf("%s:refs/heads/%s", argument_text(action, "commit"), branch);
    if (!action_confirm(action))
        return NULL;
    if (git_run(repository, (GitOptions){.remote = true},
                WORDS("push", "--quiet", lease, "origin", refspec)))
        return json_pack("{sb}", "pushed", true);

    /* The push may have lost a race, or landed and lost only its reply. */
    json_t *error = g_steal_pointer(&action->error);
    json_t *result = settled(repository);
    json_decref(action->error);
    action->error = result ? NULL : json_incref(error);
    json_decref(error);
    return result;
}

json_t *perform_push(Action *action) {
    const char *expected = argument_text(action, "expected");
    if (g_str_equal(argument_text(action, "branch"), argument_text(action, "base_branch")))
        return action_fail(action, "runner", "Refused to push to the base branch.");
    if (!is_commit_id(argument_text(action, "commit")) || (*expected && !is_commit_id(expected)))
        return action_fail(action, "runner", "A push needs full commit ids.");

    github_take_new_permissions(action);
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository)
        return NULL;
    json_t *result = settled(repository);
    if (result || action->error)
        return result;
    bool ready =
        commit_unbundle(repository, argument_text(action, "bundle")) && only_adds(repository);
    return ready ? push(repository) : NULL;
}
