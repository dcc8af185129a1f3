#include <stdatomic.h>
#include <string.h>

#include "github/actions.h"
#include "github/client.h"
#include "json_text.h"
#include "loop/loop.h"
#include "text/embed.h"

#define MAX_LATER_PAGES 50
#define ALIAS_SIZE 24

EMBED(pull_request_fragments, "runner/github/queries/pull_request.graphql");

#define REPOSITORY_FIELDS                                                                          \
    "databaseId nameWithOwner squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed "           \
    "defaultBranchRef { name target { oid } }"
#define HEAD_PATH "commits.nodes.0.commit"
#define SUITES "checkSuites(first: 100, after: $after) { ...Suites }"
#define CHECKS "statusCheckRollup { contexts(first: 100, after: $after) { ...Checks } }"

/* What a probe may ask for: its argument, the field, and the selection. */
static const struct {
    const char *argument;
    const char *field;
    const char *selection;
} subjects[] = {
    {"pr", "pullRequest", "...Readiness"},
    {"ticket", "issue", "number title body state author { login }"},
};

/* A list of a pull request, or of its head commit, that may run to more pages. */
typedef struct List {
    bool of_head;
    const char *path;
    const char *selection;
} List;

static const List lists[] = {
    {false, "reviewThreads", "reviewThreads(first: 50, after: $after) { ...Threads }"},
    {true, "checkSuites", SUITES},
    {true, "statusCheckRollup.contexts", CHECKS},
};

typedef struct Probe {
    Action *action;
    json_t *result;
} Probe;

/* Shrinks when GitHub gives up on a batch, and grows back. */
static atomic_size_t batch_limit = LOOP_BATCH_MAX;

/* Appends the fragments that the query spreads, and theirs. GraphQL refuses an unused one. */
static void append_fragments(GString *query) {
    for (size_t at = 0; at + 3 < query->len; at++) {
        if (strncmp(query->str + at, "...", 3) != 0 || !g_ascii_isupper(query->str[at + 3]))
            continue;
        const char *name = query->str + at + 3;
        g_autofree char *heading =
            g_strdup_printf("fragment %.*s on ", (int)strcspn(name, " \n}"), name);
        const char *start = strstr(pull_request_fragments, heading);
        if (!start || strstr(query->str, heading))
            continue;
        const char *end = strstr(start, "\nfragment ");
        g_string_append_len(g_string_append_c(query, '\n'), start, end ? end - start : -1);
    }
}

static json_t *repository_variables(const Action *action) {
    return json_pack("{s:s, s:s}", "owner", action->owner, "repo", action->repo);
}

/* Returns whether the full probe is still needed. */
static bool read_watched(Probe *probe) {
    Action *action = probe->action;
    const json_t *watched = json_at(action->args, "watch");
    if (json_array_size(watched) == 0)
        return true;
    json_auto_t *etags = json_array();
    bool changed = false;
    size_t index;
    json_t *watch;
    json_array_foreach (watched, index, watch) {
        GithubRequest request = {.path = json_text_at(watch, "path"),
                                 .etags = json_text_at(watch, "etag")};
        g_auto(GithubReply) reply = {0};
        if (!github_send(action, &request, &reply) && !github_forgive(action, 403) &&
            !github_forgive(action, 404) && !github_forgive(action, 422))
            return false;
        const char *etag = reply.etags ? reply.etags : "";
        json_array_append_new(etags, json_string_from_bytes(etag, strlen(etag)));
        changed = changed || reply.status != 304;
    }
    bool needed = changed || !json_is_true(json_at(action->args, "unless_unchanged"));
    json_object_set(probe->result, needed ? "etags" : "unchanged", needed ? etags : json_true());
    return needed;
}

static const char *alias_of(char *alias, size_t subject, size_t position) {
    g_snprintf(alias, ALIAS_SIZE, "%s%zu", subjects[subject].argument, position);
    return alias;
}

static json_t *ask(Probe **probes, size_t count) {
    json_t *variables = repository_variables(probes[0]->action);
    g_autoptr(GString) query = g_string_new("query($owner: String!, $repo: String!");
    g_autoptr(GString) fields = g_string_new(REPOSITORY_FIELDS);
    for (size_t position = 0; position < count; position++) {
        for (size_t subject = 0; subject < G_N_ELEMENTS(subjects); subject++) {
            char alias[ALIAS_SIZE];
            json_int_t number =
                json_integer_at(probes[position]->action->args, subjects[subject].argument);
            if (number == 0)
                continue;
            json_object_set_new(variables, alias_of(alias, subject, position),
                                json_integer(number));
            g_string_append_printf(query, ", $%s: Int!", alias);
            g_string_append_printf(fields, "\n%s: %s(number: $%s) { %s }", alias,
                                   subjects[subject].field, alias, subjects[subject].selection);
        }
    }
    g_string_append_printf(query, ") { repository(owner: $owner, name: $repo) { %s } }",
                           fields->str);
    append_fragments(query);
    json_auto_t *reply = github_query_partial(probes[0]->action, query->str, variables);
    if (reply && !json_is_object(json_at(reply, "data.repository")))
        return github_fail_with(probes[0]->action, json_at(reply, "errors"));
    return json_incref(reply);
}

/* Moves one probe's part out of the reply. Its errors' paths name the field, not the alias. */
static void take_part(json_t *result, size_t position, json_t *repository, json_t *errors) {
    json_t *own_errors = json_array();
    json_object_set_new(result, "errors", own_errors);
    for (size_t subject = 0; subject < G_N_ELEMENTS(subjects); subject++) {
        char alias[ALIAS_SIZE];
        json_t *part = json_object_get(repository, alias_of(alias, subject, position));
        if (!part)
            continue;
        json_object_set(result, subjects[subject].field, part);
        json_object_del(repository, alias);
        for (size_t index = 0; index < json_array_size(errors);) {
            json_t *error = json_array_get(errors, index);
            if (!g_str_equal(json_text_at(error, "path.1"), alias)) {
                index++;
                continue;
            }
            json_array_set_new(json_at(error, "path"), 1, json_string(subjects[subject].field));
            json_array_append(own_errors, error);
            json_array_remove(errors, index);
        }
    }
}

void probe_share_out(const json_t *reply, json_t **results, size_t count) {
    json_t *repository = json_at(reply, "data.repository");
    json_t *errors = json_at(reply, "errors");
    for (size_t position = 0; position < count; position++)
        take_part(results[position], position, repository, errors);
    for (size_t position = 0; position < count; position++) {
        json_object_set(results[position], "repository", repository);
        json_array_extend(json_at(results[position], "errors"), errors);
    }
}

static void fail_alike(Probe **probes, size_t count, const Action *failed) {
    for (size_t i = 0; i < count; i++)
        probes[i]->action->error = json_deep_copy(failed->error);
}

/* GitHub gives up on a query that takes too long, or that uses too much. Clears that failure. */
static bool was_too_large(Action *action, const json_t *reply) {
    static const char exceeded[] = "RESOURCE_LIMITS_EXCEEDED";
    size_t index;
    json_t *error;
    json_array_foreach (json_at(reply, "errors"), index, error)
        if (g_str_equal(json_text_at(error, "type"), exceeded))
            return true;
    return github_forgive(action, 502) || github_forgive(action, 504) ||
           (g_str_equal(json_text_at(action->error, "type"), exceeded) &&
            github_forgive(action, 200));
}

static void ask_in_batches(Probe **probes, size_t count) {
    while (count > 0) {
        size_t limit = batch_limit;
        size_t size = MIN(count, limit);
        Action *first = probes[0]->action;
        json_auto_t *reply = ask(probes, size);
        if (size > 1 && was_too_large(first, reply)) {
            batch_limit = size / 2;
            continue;
        }
        json_t *results[LOOP_BATCH_MAX];
        for (size_t i = 0; i < size; i++)
            results[i] = probes[i]->result;
        if (reply)
            probe_share_out(reply, results, size);
        if (reply && size == limit)
            batch_limit = MIN(limit + 1, LOOP_BATCH_MAX);
        if (!reply)
            fail_alike(probes + 1, size - 1, first);
        probes += size;
        count -= size;
    }
}

/* More of the pull request, or of its head commit. JSON null if GitHub does not find that. */
static json_t *ask_more(Probe *probe, bool of_head, const char *selection, const char *cursor) {
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query,
                    "query($owner: String!, $repo: String!, $key: %s!, $after: String) { "
                    "repository(owner: $owner, name: $repo) { part: %s { %s } } } }",
                    of_head ? "GitObjectID" : "Int",
                    of_head ? "object(oid: $key) { ... on Commit"
                            : "pullRequest(number: $key) { ... on PullRequest",
                    selection);
    append_fragments(query);
    json_t *variables = repository_variables(probe->action);
    json_object_set(variables, "key",
                    of_head ? json_at(probe->result, "pullRequest.headRefOid")
                            : json_at(probe->action->args, "pr"));
    json_object_set_new(variables, "after", cursor ? json_string(cursor) : json_null());
    json_auto_t *reply = github_query_partial(probe->action, query->str, variables);
    if (!reply)
        return NULL;
    json_array_extend(json_at(probe->result, "errors"), json_at(reply, "errors"));
    json_t *part = json_at(reply, "data.repository.part");
    return part ? json_incref(part) : json_null();
}

/* GitHub does not always list the head last, as after a change of the base branch. */
static bool read_head(Probe *probe) {
    const json_t *pull_request = json_at(probe->result, "pullRequest");
    const json_t *last = json_at(pull_request, HEAD_PATH ".oid");
    if (!last || json_equal(last, json_at(pull_request, "headRefOid")))
        return true;
    json_auto_t *head = ask_more(probe, true, "oid " SUITES " " CHECKS, NULL);
    if (json_is_object(head))
        json_object_set(json_at(pull_request, "commits.nodes.0"), "commit", head);
    return head != NULL;
}

/* A list that cannot be read to its end keeps hasNextPage, which tells the extension so. */
static bool read_later_pages(Probe *probe, const List *kind) {
    const json_t *holder =
        json_at(probe->result, kind->of_head ? "pullRequest." HEAD_PATH : "pullRequest");
    json_t *list = json_at(holder, kind->path);
    for (int pages = 0;
         pages < MAX_LATER_PAGES && json_is_true(json_at(list, "pageInfo.hasNextPage")); pages++) {
        json_auto_t *later = ask_more(probe, kind->of_head, kind->selection,
                                      json_text_at(list, "pageInfo.endCursor"));
        if (!later)
            return false;
        const json_t *page = json_at(later, kind->path);
        if (!json_is_object(page))
            break;
        json_array_extend(json_at(list, "nodes"), json_at(page, "nodes"));
        json_object_set(list, "pageInfo", json_at(page, "pageInfo"));
    }
    return true;
}

static json_t *newest_deployment(Action *action, const char *sha, const char *environment) {
    g_autofree char *escaped = github_escape(environment);
    json_auto_t *deployments =
        github_get(action, "deployments?sha=%s&environment=%s&per_page=1", sha, escaped);
    if (json_array_size(deployments) == 0)
        return deployments ? json_null() : NULL;
    json_auto_t *statuses =
        github_get(action, "deployments/%" JSON_INTEGER_FORMAT "/statuses?per_page=1",
                   json_integer_at(deployments, "0.id"));
    if (json_array_size(statuses) == 0)
        return statuses ? json_object() : NULL;
    return json_incref(json_array_get(statuses, 0));
}

static void complete(Probe *probe) {
    if (!read_head(probe))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (!read_later_pages(probe, &lists[i]))
            return;
    const char *environment = json_text_at(probe->action->args, "environment");
    const char *head = json_text_at(probe->result, "pullRequest.headRefOid");
    if (*environment && *head)
        json_object_set_new(probe->result, "deployment",
                            newest_deployment(probe->action, head, environment));
}

void perform_probes(Action **actions, json_t **results, size_t count) {
    Probe probes[LOOP_BATCH_MAX];
    Probe *needed[LOOP_BATCH_MAX];
    size_t needed_count = 0;
    const Action *limited = NULL;
    for (size_t i = 0; i < count; i++) {
        probes[i] = (Probe){actions[i], json_object()};
        if (limited || read_watched(&probes[i]))
            needed[needed_count++] = &probes[i];
        else if (github_is_limited(actions[i]))
            limited = actions[i];
    }
    if (limited)
        fail_alike(needed, needed_count, limited);
    else
        ask_in_batches(needed, needed_count);
    for (size_t i = 0; i < needed_count; i++)
        if (!needed[i]->action->error)
            complete(needed[i]);
    for (size_t i = 0; i < count; i++) {
        if (actions[i]->error)
            g_clear_pointer(&probes[i].result, json_decref);
        results[i] = probes[i].result;
    }
}
