#include <string.h>

#include "ci/ci.h"
#include "git/git.h"
#include "github/actions.h"
#include "github/client.h"
#include "github/default_branch.h"
#include "github/fragments.h"
#include "github/stack.h"
#include "github/survey.h"
#include "github/uptake.h"
#include "json_text.h"
#include "process.h"

#define ACTIVITY "activity?ref=%s&per_page=100"
#define MAX_ACTIVITY_PAGES 10
#define MAX_MERGES_CHECKED 20
#define ID "%" JSON_INTEGER_FORMAT

/* Takes over the value. False if there is none, because reading it failed. */
static bool put(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0;
}

static json_t *inspect_files(Action *action, const json_t *argument) {
    const json_t *paths = json_at(argument, "paths");
    json_t *variables = repository_variables(action);
    g_autoptr(GString) query = g_string_new("query($owner: String!, $repo: String!");
    g_autoptr(GString) fields = g_string_new("databaseId");
    size_t index;
    json_t *path;
    json_array_foreach (paths, index, path) {
        g_autofree char *alias = g_strdup_printf("file%zu", index);
        put(variables, alias, json_sprintf("HEAD:%s", json_text_at(path, "")));
        g_string_append_printf(query, ", $%s: String!", alias);
        g_string_append_printf(
            fields, " %s: object(expression: $%s) { ... on Blob { text isBinary isTruncated } }",
            alias, alias);
    }
    g_string_append_printf(query, ") { repository(owner: $owner, name: $repo) { %s } }",
                           fields->str);
    json_auto_t *data = github_query(action, query->str, variables);
    if (!data)
        return NULL;

    json_t *files = json_object();
    json_array_foreach (paths, index, path) {
        g_autofree char *alias = g_strdup_printf("repository.file%zu", index);
        const json_t *blob = json_at(data, alias);
        json_t *text = json_at(blob, "text");
        bool unreadable =
            json_is_true(json_at(blob, "isTruncated")) || json_is_true(json_at(blob, "isBinary"));
        put(files, json_text_at(path, ""),
            unreadable ? json_pack("{s:b}", "too_large", true)
            : text     ? json_incref(text)
                       : json_null());
    }
    return files;
}

static json_t *pluck(const json_t *objects, const char *key) {
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(objects); i++)
        json_array_append(values, json_object_get(json_array_get(objects, i), key));
    return values;
}

static json_t *inspect_changed_files(Action *action, const json_t *argument) {
    json_auto_t *files =
        github_list(action, NULL, "pulls/" ID "/files", json_integer_at(argument, "pr"));
    return files ? pluck(files, "filename") : NULL;
}

static json_t *inspect_people(Action *action, const json_t *argument) {
    json_auto_t *people = json_object();
    size_t index;
    json_t *login;
    json_array_foreach (json_at(argument, "logins"), index, login) {
        g_autofree char *escaped = github_escape(json_text_at(login, ""));
        json_auto_t *reply = github_get(action, "collaborators/%s/permission", escaped);
        if (!reply && !github_forgive(action, 404))
            return NULL;
        put(people, json_text_at(login, ""),
            json_string(reply ? json_text_at(reply, "permission") : "none"));
    }
    return json_incref(people);
}

static json_t *activity_since(Action *action, const char *branch, const char *since) {
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    g_autofree char *escaped = github_escape(ref);
    g_autofree char *fork = g_uri_escape_string(json_text_at(action->args, "fork"), "/", FALSE);
    g_autofree char *next = *fork ? g_strdup_printf("/repos/%s/" ACTIVITY, fork, escaped)
                                  : g_strdup_printf(ACTIVITY, escaped);
    json_auto_t *activity = json_array();
    for (int pages = 0; next && pages < MAX_ACTIVITY_PAGES; pages++) {
        g_auto(GithubReply) page = {0};
        if (!github_send(action, &(GithubRequest){.path = next}, &page))
            return NULL;
        size_t index;
        json_t *item;
        json_array_foreach (page.body, index, item) {
            if (g_str_equal(json_text_at(item, "after"), since))
                return json_incref(activity);
            json_array_append(activity, item);
        }
        g_free(next);
        next = g_steal_pointer(&page.next);
    }
    return json_incref(activity);
}

static json_t *inspect_pushes(Action *action, const json_t *argument) {
    const char *branch = json_text_at(argument, "branch");
    json_auto_t *activity = activity_since(action, branch, json_text_at(argument, "since"));
    if (!activity)
        return github_optional(action, NULL);
    json_auto_t *pushes = json_array();
    size_t index;
    json_t *item;
    json_array_foreach (activity, index, item) {
        const char *before = json_text_at(item, "before");
        const char *after = json_text_at(item, "after");
        bool own = index < MAX_MERGES_CHECKED &&
                   git_is_own_push(action, json_at(argument, "own"), before, after);
        bool clean =
            !action->error && index < MAX_MERGES_CHECKED &&
            g_str_equal(json_text_at(item, "activity_type"), "push") &&
            git_is_clean_merge(action, branch, before, after, json_text_at(argument, "base"));
        bool rebases = !action->error && index < MAX_MERGES_CHECKED &&
                       g_str_equal(json_text_at(item, "activity_type"), "force_push") &&
                       git_only_rebases(
                           action, before, after,
                           WORDS(json_text_at(argument, "base"), json_text_at(argument, "trunk")));
        if (action->error)
            return NULL;
        json_array_append_new(
            pushes, json_pack("{s:s, s:s, s:s, s:{s:s, s:s}, s:b, s:b, s:o*}", "before", before,
                              "after", after, "at", json_text_at(item, "timestamp"), "actor",
                              "login", json_text_at(item, "actor.login"), "type",
                              json_text_at(item, "actor.type"), "clean_merge", clean, "own", own,
                              "only_rebases", rebases ? json_true() : NULL));
    }
    return json_incref(pushes);
}

static json_t *inspect_rules(Action *action, const json_t *argument) {
    json_auto_t *rules = json_object();
    const char *side;
    json_t *branch;
    json_object_foreach ((json_t *)argument, side, branch) {
        g_autofree char *escaped = github_escape(json_text_at(branch, ""));
        if (*escaped &&
            !put(rules, side,
                 github_optional(action, github_list(action, NULL, "rules/branches/%s", escaped))))
            return NULL;
    }
    return json_incref(rules);
}

static const struct {
    const char *key;
    json_t *(*read)(Action *action, const json_t *argument);
} parts[] = {
    {"files", inspect_files},
    {"ci", inspect_ci},
    {"base_ci", inspect_base_ci},
    {"changed_files", inspect_changed_files},
    {"people", inspect_people},
    {"pushes", inspect_pushes},
    {"rules", inspect_rules},
    {"history", git_inspect_history},
    {"survey", inspect_survey},
    {"landing", inspect_landing},
    {"stack", inspect_stack},
    {"lineage", git_inspect_lineage},
    {"undone", git_inspect_undone},
    {"pull", inspect_pull},
    {"default_branch", inspect_default_branch},
};

json_t *perform_inspect(Action *action) {
    json_auto_t *result = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const json_t *argument = json_object_get(action->args, parts[i].key);
        if (json_is_object(argument) && !put(result, parts[i].key, parts[i].read(action, argument)))
            return NULL;
    }
    return json_incref(result);
}
