#include "agent/run.h"
#include "git/commit.h"
#include "git/tree.h"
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

bool changes_take(Run *run, char *tree) {
    if (!tree)
        return false;
    g_free(run->tree);
    run->tree = tree;
    return true;
}

bool changes_keep(Run *run) {
    return changes_take(run, edits_tree(&run->edits));
}

bool changes_discount(Run *run, const char *kept) {
    edits_clear(&run->edits);
    run->edits = (Edits){.repository = run->repository,
                         .folder = run->files,
                         .start = run->edits_start,
                         .jail = (const char *const *)run->jail};
    if (!edits_discount_setup(&run->edits))
        return false;
    if (kept && !changes_take(run, tree_carry(run->repository, run->tree, run->edits.after_setup,
                                              (char *const *)WORDS(kept), run->tree)))
        return false;
    g_free(run->edits_start);
    run->edits.start = run->edits_start = g_strdup(run->tree);
    return true;
}

bool changes_conflict(Run *run) {
    json_auto_t *open =
        run->merge.tree ? merge_unresolved(run->repository, &run->merge, run->tree) : NULL;
    return json_array_size(open) > 0;
}

void changes_report(Run *run, bool wanted) {
    if (!run->action->error && report_diff(run, run->tree) && wanted)
        report_commit(run, run->tree);
}
