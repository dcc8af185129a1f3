#include "agent/ecosystems.h"

#include <fnmatch.h>
#include <string.h>

#include "agent/sandbox.h"
#include "agent/toolchains.h"
#include "json_text.h"
#include "text/embed.h"

#define MAX_DEPTH 2
#define MAX_PROJECTS 8

EMBED(ecosystems_json, "runner/agent/ecosystems.json");

/* Folders whose projects are samples or someone else's. */
static const char passed_over[] =
    "(^|/)(\\.[^/]*|_*(tests?|fixtures?|testdata|examples?|samples?|demos?|templates?|docs?|"
    "bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules)_*)/";

const json_t *ecosystems(void) {
    static json_t *table;
    if (g_once_init_enter(&table)) {
        g_autoptr(GString) text = g_string_new(ecosystems_json);
        g_string_replace(text, "{proxy_port}", SANDBOX_PROXY_PORT, 0);
        g_once_init_leave(&table, json_loads(text->str, 0, NULL));
    }
    return table;
}

char *ecosystem_text(const json_t *entry, const char *name) {
    const json_t *lines = json_object_get(entry, name);
    GString *text = g_string_new(json_string_value(lines));
    for (size_t i = 0; i < json_array_size(lines); i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "",
                               json_string_value(json_array_get(lines, i)));
    return g_string_free(text, FALSE);
}

void project_free(void *project) {
    g_free(((Project *)project)->folder);
    g_free(((Project *)project)->lockfile);
    g_free(project);
}

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_among(const json_t *patterns, const char *name) {
    for (size_t i = 0; i < json_array_size(patterns); i++)
        if (fnmatch(json_string_value(json_array_get(patterns, i)), name, 0) == 0)
            return true;
    return false;
}

static bool is_lockfile(const json_t *manager, const char *path) {
    return g_str_equal(json_text_at(manager, "lockfile"), name_of(path));
}

static bool has_content(Repository *repository, const char *tree, const json_t *manager,
                        const char *path) {
    const char *pattern = json_text_at(manager, "contains");
    int code;
    return !*pattern || (git_run(repository, (GitOptions){.code = &code},
                                 WORDS("grep", "-qE", pattern, tree, "--", path)) &&
                         code == 0);
}

static Project *new_project(const json_t *ecosystem, const json_t *manager, const char *path) {
    Project project = {ecosystem, manager, g_strndup(path, name_of(path) - path),
                       is_lockfile(manager, path) ? g_strdup(path) : NULL};
    return g_memdup2(&project, sizeof project);
}

Project *project_of_lockfile(Repository *repository, const char *tree, const char *path) {
    size_t i;
    size_t j;
    json_t *ecosystem;
    json_t *manager;
    json_array_foreach (ecosystems(), i, ecosystem)
        json_array_foreach (json_object_get(ecosystem, "managers"), j, manager)
            if (is_lockfile(manager, path) && has_content(repository, tree, manager, path))
                return new_project(ecosystem, manager, path);
    return NULL;
}

/* With no lockfile of its own, a project inside another is taken to be a part of that one. */
static bool is_covered(const GPtrArray *projects, const Project *project) {
    for (guint i = 0; i < projects->len; i++) {
        const Project *known = projects->pdata[i];
        if (known->ecosystem == project->ecosystem &&
            (project->lockfile ? g_str_equal(project->folder, known->folder)
                               : g_str_has_prefix(project->folder, known->folder)))
            return true;
    }
    return false;
}

static void add_projects(GPtrArray *projects, Repository *repository, const char *tree,
                         const GPtrArray *paths, const json_t *ecosystem) {
    size_t i;
    json_t *manager;
    json_array_foreach (json_object_get(ecosystem, "managers"), i, manager) {
        const json_t *markers = json_object_get(manager, "markers");
        for (guint j = 0; j < paths->len && projects->len < MAX_PROJECTS; j++) {
            const char *path = paths->pdata[j];
            if (!(markers ? is_among(markers, name_of(path)) : is_lockfile(manager, path)))
                continue;
            g_autoptr(Project) project = new_project(ecosystem, manager, path);
            if (!is_covered(projects, project) && has_content(repository, tree, manager, path))
                g_ptr_array_add(projects, g_steal_pointer(&project));
        }
    }
}

static int depth_of(const char *path) {
    int depth = 0;
    for (; (path = strchr(path, '/')); path++)
        depth++;
    return depth;
}

GPtrArray *projects_in(Repository *repository, const char *tree) {
    g_autoptr(GString) listing =
        git_output(repository, (GitOptions){0}, WORDS("ls-tree", "-rz", "--name-only", tree));
    if (!listing)
        return NULL;
    g_autoptr(GRegex) skipped = g_regex_new(passed_over, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    GPtrArray *projects = g_ptr_array_new_with_free_func(project_free);
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        EACH_RECORD (path, listing)
            if (depth_of(path) == depth && !g_regex_match(skipped, path, 0, NULL))
                g_ptr_array_add(paths, (char *)path);
        for (size_t i = 0; i < json_array_size(ecosystems()); i++)
            add_projects(projects, repository, tree, paths, json_array_get(ecosystems(), i));
    }
    return projects;
}

bool project_has_manifest(const Project *project, const char *path) {
    return g_str_has_prefix(path, project->folder) &&
           is_among(json_object_get(project->manager, "manifests"), name_of(path));
}

bool project_has_toolchain(const Project *project) {
    size_t i;
    json_t *program;
    json_array_foreach (json_object_get(project->manager, "needs"), i, program)
        if (toolchains_have(json_string_value(program)))
            return true;
    return false;
}
