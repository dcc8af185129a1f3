/* Pushes a round's commits, only ever adding to the head that ship last saw. */
#include <string.h>

#include "git/attest.h"
#include "git/bundle.h"
#include "git/fork.h"
#include "git/git.h"
#include "git/round.h"
#include "github/access.h"

static bool asks_for(const Action *action, const char *name) {
    return json_is_true(json_object_get(action->args, name));
}

static json_t *pushed(const char *commit) {
    return json_pack("{sbss}", "pushed", true, "commit", commit);
}

static json_t *moved(void) {
    return json_pack("{sb}", "moved", true);
}

/* The result, if the branch is no longer where the push expects it. Otherwise NULL. */
static json_t *settled(Round *round) {
    Repository *repository = round->repository;
    const Action *action = repository->action;
    g_autofree char *tip =
        repository_remote_tip(repository, repository->fork, argument_text(action, "branch"));
    if (!tip || g_str_equal(tip, argument_text(action, "expected")))
        return NULL;
    g_autofree char *landed =
        *tip && round->root && repository_fetch_from(repository, repository->fork, WORDS(tip))
            ? round_landed(round, tip)
            : NULL;
    if (action->error)
        return NULL;
    return landed ? pushed(landed) : moved();
}

/* The result, if there is one already. What a round began at may be gone after a force push. */
static json_t *read_first(Round *round, Repository *repository) {
    Action *action = repository->action;
    if (round_read(round, repository, argument_text(action, "commit"),
                   argument_text(action, "bundle")))
        return settled(round);
    if (!repository_forgive_missing(repository))
        return NULL;
    json_t *result = settled(round);
    return result || action->error
               ? result
               : action_fail(action, "runner", "GitHub no longer has what the commit builds on.");
}

static bool only_adds(const Round *round) {
    Action *action = round->repository->action;
    const char *expected = argument_text(action, "expected");
    if (!*expected || g_str_equal(expected, round->root) ||
        (repository_fetch(round->repository, WORDS(expected)) &&
         repository_is_ancestor(round->repository, expected, round->root)))
        return true;
    if (!action->error)
        action_fail(action, "runner", "Refused to push a commit that does not follow %s.",
                    expected);
    return false;
}

static char *make_commits(const Round *round, const GArray *drafts) {
    bool by_github = asks_for(round->repository->action, "sign") && !author_signing_key();
    char *commit = g_strdup(round->root);
    for (guint i = 0; commit && i < drafts->len; i++) {
        g_autofree char *parent = commit;
        commit = (by_github ? attest_commit : commit_make)(
            round->repository, &g_array_index(drafts, Draft, i), parent);
    }
    return commit;
}

/* The commit that the branch is to get. */
static char *final_commit(Round *round) {
    const Action *action = round->repository->action;
    const char *message = argument_text(action, "message");
    if (message[strspn(message, " \t\r\n")])
        return round_fold(round, message) ? make_commits(round, round->folded) : NULL;
    return asks_for(action, "sign") || asks_for(action, "sign_off")
               ? make_commits(round, round->made)
               : g_strdup(argument_text(action, "commit"));
}

/* The lease makes GitHub compare and swap. It forces nothing, since the commit only adds. */
static json_t *push(Round *round, const char *commit) {
    Action *action = round->repository->action;
    const char *branch = argument_text(action, "branch");
    g_autofree char *lease = g_strdup_printf("--force-with-lease=refs/heads/%s:%s", branch,
                                             argument_text(action, "expected"));
    g_autofree char *refspec = g_strdup_printf("%s:refs/heads/%s", commit, branch);
    if (!bundle_upload_lfs(round->repository, commit) || !action_confirm(action))
        return NULL;
    if (git_run(round->repository, (GitOptions){.remote = true, .other = round->repository->fork},
                WORDS("push", "--quiet", lease, "origin", refspec)))
        return pushed(commit);

    /* The push may have lost a race, or landed and lost only its reply. */
    json_t *error = g_steal_pointer(&action->error);
    json_t *result = settled(round);
    json_decref(action->error);
    action->error = result ? NULL : json_incref(error);
    json_decref(error);
    return result;
}

json_t *perform_push(Action *action) {
    const char *expected = argument_text(action, "expected");
    if (!is_from_fork(action) &&
        g_str_equal(argument_text(action, "branch"), argument_text(action, "base_branch")))
        return action_fail(action, "runner", "Refused to push to the base branch.");
    if (!is_commit_id(argument_text(action, "commit")) || (*expected && !is_commit_id(expected)))
        return action_fail(action, "runner", "A push needs full commit ids.");

    github_take_new_permissions(action);
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository)
        return NULL;
    if (is_from_fork(action) && !repository->fork)
        return action_fail(action, "runner",
                           "Refused to push, since the fork is not named in full.");
    g_auto(Round) round = {0};
    json_t *result = read_first(&round, repository);
    if (result || action->error || !only_adds(&round))
        return result;
    if (asks_for(action, "sign") && !git_signs_commits())
        return action_fail(action, "runner",
                           "The commit must be signed. Set SHIP_SIGNING_KEY, or use a GitHub App.");
    g_autofree char *commit = final_commit(&round);
    if (!commit)
        return NULL;
    return g_str_equal(commit, round.root) ? json_pack("{sb}", "empty", true)
                                           : push(&round, commit);
}
