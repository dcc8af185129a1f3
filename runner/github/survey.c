#include "github/survey.h"

#include <string.h>

#include "github/client.h"
#include "github/fragments.h"
#include "json_text.h"

#define MAX_LAYERS 50
#define WORKFLOWS ":.github/workflows"

/* GitHub hides another's private App, and has no rulesets for a private repository on the free
 * plan. */
static bool is_harmless(const json_t *error) {
    const json_t *path = json_at(error, "path");
    const char *field = json_text_at(json_array_get(path, json_array_size(path) - 1), "");
    return (g_str_equal(field, "app") && g_str_equal(json_text_at(error, "type"), "FORBIDDEN")) ||
           strstr(json_text_at(error, "message"), "Upgrade to GitHub");
}

/* Takes over `variables`. */
static json_t *read_repository(Action *action, const char *query, json_t *variables) {
    json_object_update_new(variables, repository_variables(action));
    json_auto_t *reply = query_with_fragments(action, query, variables);
    if (!reply)
        return NULL;
    json_t *errors = json_at(reply, "errors");
    while (is_harmless(json_array_get(errors, 0)))
        json_array_remove(errors, 0);
    json_t *repository = json_at(reply, "data.repository");
    return json_array_size(errors) == 0 && json_is_object(repository)
               ? json_incref(repository)
               : github_fail_with(action, errors);
}

static json_t *texts_of_files(const json_t *entries) {
    json_t *files = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        bool truncated = json_is_true(json_at(entry, "object.isTruncated"));
        if (g_str_equal(json_text_at(entry, "type"), "blob"))
            json_array_append_new(
                files, json_pack("{s:s, s:O?}", "name", json_text_at(entry, "name"), "text",
                                 truncated ? NULL : json_at(entry, "object.text")));
    }
    return files;
}

static json_t *read_workflow_states(Action *action) {
    json_auto_t *workflows = github_list(action, "workflows", "actions/workflows");
    if (!workflows)
        return github_forgive(action, 403) || github_forgive(action, 404) ? json_null() : NULL;
    json_t *states = json_array();
    size_t index;
    json_t *workflow;
    json_array_foreach (workflows, index, workflow)
        json_array_append_new(states,
                              json_pack("{s:s, s:s}", "path", json_text_at(workflow, "path"),
                                        "state", json_text_at(workflow, "state")));
    return states;
}

static json_t *array_at(const json_t *value, const char *path) {
    json_t *array = json_at(value, path);
    return json_is_array(array) ? json_incref(array) : json_array();
}

json_t *inspect_survey(Action *action, const json_t *argument) {
    const char *head = json_text_at(argument, "head");
    const char *base = json_text_at(argument, "base");
    json_int_t pr = json_integer_at(argument, "pr");
    json_auto_t *repository = read_repository(
        action,
        "query($owner: String!, $repo: String!, $headWorkflows: String!, $baseWorkflows: String!,"
        " $root: String!, $base: String!, $pr: Int!, $hasPr: Boolean!) {"
        " repository(owner: $owner, name: $repo) { ...Survey } }",
        json_pack("{s:s+, s:s+, s:s+, s:s, s:I, s:b}", "headWorkflows", head, WORKFLOWS,
                  "baseWorkflows", base, WORKFLOWS, "root", head, ":", "base", base, "pr", pr,
                  "hasPr", pr != 0));
    json_t *states = repository ? read_workflow_states(action) : NULL;
    if (!states)
        return NULL;
    json_t *root = json_array();
    const json_t *entries = json_at(repository, "root.entries");
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append(root, json_at(json_array_get(entries, i), "name"));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "head_workflows",
                     texts_of_files(json_at(repository, "headWorkflows.entries")), "base_workflows",
                     texts_of_files(json_at(repository, "baseWorkflows.entries")), "states", states,
                     "root", root, "recent", array_at(repository, "pullRequests.nodes"), "earlier",
                     array_at(repository, "pullRequest.commits.nodes"), "base_checks",
                     array_at(repository, "base.statusCheckRollup.contexts.nodes"));
}

/* The base of the pull request whose head this branch is, or NULL. */
static const char *branch_below(const json_t *ref) {
    const json_t *pull_requests = json_at(ref, "associatedPullRequests.nodes");
    for (size_t i = json_array_size(pull_requests); i-- > 0;)
        if (json_is_false(json_at(json_array_get(pull_requests, i), "isCrossRepository")))
            return json_text_at(json_array_get(pull_requests, i), "baseRefName");
    return NULL;
}

static bool has_ref(const json_t *refs, const char *name) {
    for (size_t i = 0; i < json_array_size(refs); i++)
        if (g_str_equal(json_text_at(json_array_get(refs, i), "name"), name))
            return true;
    return false;
}

json_t *inspect_landing(Action *action, const json_t *argument) {
    json_auto_t *refs = json_array();
    g_autofree char *branch = g_strdup(json_text_at(argument, "branch"));
    while (branch && !has_ref(refs, branch) && json_array_size(refs) < MAX_LAYERS) {
        json_auto_t *repository =
            read_repository(action,
                            "query($owner: String!, $repo: String!, $ref: String!) {"
                            " repository(owner: $owner, name: $repo) { ...Landing } }",
                            json_pack("{s:s+}", "ref", "refs/heads/", branch));
        if (!repository)
            return NULL;
        json_t *ref = json_at(repository, "ref");
        if (!json_is_object(ref))
            break;
        bool is_default = g_str_equal(branch, json_text_at(repository, "defaultBranchRef.name"));
        g_free(branch);
        branch = is_default ? NULL : g_strdup(branch_below(ref));
        json_object_del(ref, "associatedPullRequests");
        json_array_append(refs, ref);
    }
    return json_incref(refs);
}
