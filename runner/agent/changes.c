#include "agent/pick.h"
#include "agent/run.h"
#include "git/commit.h"
#include "secrets.h"

#define MAX_DIFF_MB 4

/* Without a work tree or an index, no attribute that the agent wrote can hide a file from it. */
static bool report_diff(Run *run, const char *tree) {
    int code;
    size_t limit = (size_t)MAX_DIFF_MB << 20;
    g_autoptr(GString) diff =
        git_output(run->repository,
                   (GitOptions){.index = "/nonexistent", .output_limit = limit, .code = &code},
                   WORDS("--bare", "diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv",
                         run->start, tree));
    if (!diff)
        return false;
    g_autofree char *text = storable_text(diff->str, MIN(diff->len, limit));
    json_object_set_new(run->report, "diff", json_string(text));
    if (code != 0)
        action_fail(run->action, "runner",
                    "The diff is larger than %d MiB. If it holds build "
                    "output, add that to .gitignore.",
                    MAX_DIFF_MB);
    else if (secrets_appear_in(diff->str, diff->len))
        action_fail(run->action, "runner", "The diff holds one of the runner's secrets.");
    return !run->action->error;
}

static void report_commit(Run *run, const char *tree) {
    if (run->merge.tree) {
        json_t *unresolved = merge_unresolved(run->repository, &run->merge, tree);
        json_object_set_new(run->report, "unresolved", unresolved);
        if (!unresolved || json_array_size(unresolved))
            return;
    }
    if (run->merge.tree || !g_str_equal(tree, run->start))
        commit_into(run->report, run->repository, tree, run->merge.tree != NULL);
}

void changes_report(Run *run) {
    Action *action = run->action;
    bool wanted = json_is_true(json_object_get(action->args, "keep_edits")) &&
                  g_str_equal(pick_text(run->report, "outcome"), "done");
    run->repository->ignores_cancel = true;
    g_autofree char *tree = edits_tree(&run->edits);
    if (tree && report_diff(run, tree) && wanted)
        report_commit(run, tree);
    if (action->error && wanted)
        outcome_set(run, "failed", "The agent's edits were not kept. %s",
                    pick_text(action->error, "message"));
    g_clear_pointer(&action->error, json_decref);
}
