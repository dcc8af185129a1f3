/* Has a package manager make its lockfile anew. Of all that it writes, only that file is kept. */
#include <string.h>

#include "agent/run.h"
#include "json_text.h"

#define MAX_LOCKFILE_BYTES ((size_t)64 << 20)

static GString *version_in(Run *run, const char *tree, const char *path) {
    GString *text = repository_file(run->repository, tree, path, MAX_LOCKFILE_BYTES);
    if (!text || text->len <= MAX_LOCKFILE_BYTES)
        return text;
    g_string_free(text, TRUE);
    return NULL;
}

/* From inside a sandbox, where a link in the way can lead nowhere. */
static bool put(Run *run, const char *path, const GString *text) {
    workspace_run(run, WORDS("/bin/sh", "-ec", "cat >\"./$0\"", path), REACH_NOTHING, text);
    return command_succeeded(run);
}

/* `seed`, if not NULL, is the text to begin with. */
static bool regenerate(Run *run, const Project *project, const GString *seed) {
    const char *path = project->lockfile;
    if (command_cannot_go_on(run) || !project_has_toolchain(project))
        return false;
    g_autoptr(GString) before = version_in(run, run->tree, path);
    if (!before || (seed && !put(run, path, seed)))
        return false;
    json_decref(command_of_project(run, project, "regenerate"));
    bool made = command_succeeded(run) && changes_discount(run, NULL);
    g_autoptr(GString) after = made ? version_in(run, run->edits.after_setup, path) : NULL;
    if (after && !g_string_equal(after, before))
        return changes_discount(run, path);
    if (!after && !command_cannot_go_on(run))
        put(run, path, before);
    changes_discount(run, NULL);
    return false;
}

bool lockfile_regenerate(Run *run, const Project *project) {
    return regenerate(run, project, NULL);
}

/* A lockfile that one side deleted is a choice to be made, and no matter for a command. */
static bool is_on_both_sides(Run *run, const char *path) {
    g_autoptr(GString) ours = version_in(run, "HEAD", path);
    g_autoptr(GString) theirs = version_in(run, argument_text(run->action, "base"), path);
    return ours && theirs;
}

static bool reads_markers(const Project *project) {
    return json_is_true(json_object_get(project->manager, "reads_markers"));
}

/* Beginning with the base's lockfile keeps only what the pull request's manifests ask for. */
static bool may_begin_with_base(Run *run, const Project *project) {
    g_autofree char *range = g_strconcat(argument_text(run->action, "base"), "...HEAD", NULL);
    g_autoptr(GString) changed =
        git_output(run->repository, (GitOptions){0}, WORDS("diff", "-z", "--name-only", range));
    if (changed)
        EACH_RECORD (path, changed)
            if (project_has_manifest(project, path))
                return true;
    return false;
}

/* The projects whose lockfiles a command could resolve. `others` takes the other open conflicts. */
static GPtrArray *in_conflict(Run *run, GPtrArray *others) {
    GPtrArray *projects = g_ptr_array_new_with_free_func(project_free);
    json_auto_t *open =
        run->merge.tree ? merge_unresolved(run->repository, &run->merge, run->tree) : NULL;
    for (size_t i = 0; i < json_array_size(open); i++) {
        const char *path = json_string_value(json_array_get(open, i));
        g_autoptr(Project) project = project_of_lockfile(run->repository, run->tree, path);
        if (project && project_has_toolchain(project) && is_on_both_sides(run, path) &&
            (reads_markers(project) || may_begin_with_base(run, project)))
            g_ptr_array_add(projects, g_steal_pointer(&project));
        else
            g_ptr_array_add(others, g_strdup(path));
    }
    return projects;
}

static bool has_manifest_among(const Project *project, const GPtrArray *paths) {
    for (guint i = 0; i < paths->len; i++)
        if (project_has_manifest(project, paths->pdata[i]))
            return true;
    return false;
}

static bool resolve(Run *run, const Project *project) {
    if (reads_markers(project) && regenerate(run, project, NULL))
        return true;
    g_autoptr(GString) seed =
        version_in(run, argument_text(run->action, "base"), project->lockfile);
    return seed && may_begin_with_base(run, project) && regenerate(run, project, seed);
}

void lockfiles_resolve(Run *run) {
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) projects = in_conflict(run, others);
    for (guint i = 0; i < projects->len && !others->len; i++)
        resolve(run, projects->pdata[i]);
}

void lockfiles_prepare(Run *run) {
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) projects = in_conflict(run, others);
    for (guint i = 0; i < projects->len; i++) {
        const Project *project = projects->pdata[i];
        if (has_manifest_among(project, others))
            json_object_set_new(run->lockfiles, project->lockfile, json_false());
        else if (resolve(run, project))
            json_object_set_new(run->lockfiles, project->lockfile, json_true());
    }
}
