/* Installs what a repository needs to build and test. None of it is committed. */
#include "agent/run.h"
#include "json_text.h"

/* Several projects' set-up is reported as one: the first that failed, or else all of them. */
static void add_result(json_t *all, json_t *one) {
    if (json_integer_at(all, "exit"))
        return;
    if (json_object_size(all) && !json_integer_at(one, "exit"))
        json_object_set_new(
            one, "command",
            json_sprintf("%s\n%s", json_text_at(all, "command"), json_text_at(one, "command")));
    json_object_update(all, one);
}

static json_t *install(Run *run, const GPtrArray *projects) {
    json_t *all = json_object();
    for (guint i = 0; i < projects->len && !command_cannot_go_on(run); i++) {
        if (!project_has_toolchain(projects->pdata[i]))
            continue;
        json_auto_t *one = command_of_project(run, projects->pdata[i], "install");
        add_result(all, one);
    }
    return all;
}

static json_t *run_given(Run *run, const char *command, const GPtrArray *projects) {
    for (guint i = 0; i < projects->len; i++)
        registries_allow(&run->registries, ((const Project *)projects->pdata[i])->manager);
    json_t *result = command_run(run, "/bin/sh", command, REACH_REGISTRIES);
    json_object_set_new(result, "command", json_string(command));
    return result;
}

void setup_run(Run *run) {
    const char *given = argument_text(run->action, "setup");
    g_autoptr(GPtrArray) projects =
        command_cannot_go_on(run) ? NULL : projects_in(run->repository, run->tree);
    if (!projects)
        return;
    json_auto_t *result = *given ? run_given(run, given, projects) : install(run, projects);
    g_free(run->setup.tree);
    run->setup = (Setup){.tree = g_strdup(run->tree),
                         .failed = json_integer_at(result, "exit") != 0,
                         .timed_out = json_is_true(json_object_get(result, "timed_out"))};
    if (!json_object_size(result))
        return;
    json_object_set(run->report, "setup", result);
    changes_discount(run, NULL);
}

static GString *changed_since(Run *run, const char *earlier) {
    return git_output(run->repository, (GitOptions){0},
                      WORDS("diff-tree", "-r", "-z", "--name-only", earlier, run->tree));
}

static bool is_touched(const Project *project, const GString *paths) {
    EACH_RECORD (path, paths)
        if (project_has_manifest(project, path) || !g_strcmp0(path, project->lockfile))
            return true;
    return false;
}

/*
 * An agent has no network, so it cannot bring a lockfile in step with a manifest. One that is made
 * anew is kept only if that is what the set-up lacked.
 */
static void repair_lockfiles(Run *run, const GPtrArray *projects) {
    g_autoptr(GString) changed = changed_since(run, argument_text(run->action, "base"));
    g_autofree char *before = g_strdup(run->tree);
    for (guint i = 0; changed && i < projects->len; i++) {
        const Project *project = projects->pdata[i];
        if (project->lockfile && is_touched(project, changed))
            lockfile_regenerate(run, project);
    }
    if (g_str_equal(before, run->tree))
        return;
    setup_run(run);
    if (!run->setup.failed)
        return;
    changes_take(run, g_steal_pointer(&before));
    changes_discount(run, NULL);
}

void setup_catch_up(Run *run, bool is_needed) {
    if (!run->setup.tree || run->setup.timed_out || command_cannot_go_on(run))
        return;
    g_autoptr(GPtrArray) projects = projects_in(run->repository, run->tree);
    g_autoptr(GString) changed = projects ? changed_since(run, run->setup.tree) : NULL;
    if (!changed)
        return;
    bool is_stale = is_needed && run->setup.failed && changed->len;
    for (guint i = 0; i < projects->len; i++)
        is_stale |= is_touched(projects->pdata[i], changed);
    if (is_stale)
        setup_run(run);
    if (run->setup.failed)
        repair_lockfiles(run, projects);
}
