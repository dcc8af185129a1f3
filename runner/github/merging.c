/* Merges, and the merge queue. Like every write, these read first. */
#include "github/actions.h"
#include "github/client.h"
#include "github/fragments.h"
#include "json_text.h"

#define PULL "pulls/%" JSON_INTEGER_FORMAT
#define ASYNC_POLL_MS 500
#define ASYNC_POLLS 60

static json_int_t number_of(const Action *action) {
    return json_integer_at(action->args, "pr");
}

static json_t *outcome(const char *name) {
    return json_pack("{s:b}", name, true);
}

static json_t *read_progress(Action *action) {
    json_t *variables = repository_variables(action);
    json_object_set_new(variables, "pr", json_integer(number_of(action)));
    json_auto_t *data =
        github_query(action,
                     "query($owner: String!, $repo: String!, $pr: Int!) {"
                     " repository(owner: $owner, name: $repo) { pullRequest(number: $pr) {"
                     " id state baseRefName headRefOid mergeQueueEntry { state } } } }",
                     variables);
    if (!data)
        return NULL;
    json_t *progress = json_at(data, "repository.pullRequest");
    return progress ? json_incref(progress) : github_fail_with(action, NULL);
}

static bool is_queued(const json_t *progress) {
    return json_is_object(json_at(progress, "mergeQueueEntry"));
}

json_t *perform_dequeue(Action *action) {
    json_auto_t *progress = read_progress(action);
    if (!is_queued(progress))
        return progress ? json_object() : NULL;
    json_auto_t *reply = github_mutate(
        action, "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }",
        json_pack("{s:s}", "id", json_text_at(progress, "id")));
    return reply ? json_object() : NULL;
}

static json_t *enqueue(Action *action, const json_t *progress) {
    json_auto_t *reply =
        github_mutate(action,
                      "mutation($id: ID!, $head: GitObjectID!) {"
                      " enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head})"
                      " { mergeQueueEntry { state } } }",
                      json_pack("{s:s, s:s}", "id", json_text_at(progress, "id"), "head",
                                json_text_at(action->args, "head")));
    return reply ? outcome("queued") : NULL;
}

static bool uses_queue(const Action *action) {
    return json_is_true(json_at(action->args, "queue"));
}

/* A queue has its own method, and refuses a request that names one. */
static json_t *request_merge(Action *action, const char *endpoint) {
    g_autofree char *method = g_ascii_strdown(json_text_at(action->args, "method"), -1);
    json_t *body = json_pack("{s:s, s:s*}", "sha", json_text_at(action->args, "head"),
                             "merge_method", uses_queue(action) ? NULL : method);
    return github_write(action, "PUT", body, PULL "/%s", number_of(action), endpoint);
}

static json_t *merge_now(Action *action) {
    json_auto_t *reply = request_merge(action, "merge");
    return reply ? outcome("merged") : NULL;
}

static bool has_status(const json_t *request, const char *status) {
    return g_str_equal(json_text_at(request, "status"), status);
}

/* Reports it as the plain endpoint would. */
static json_t *refuse(Action *action, const char *message) {
    action_fail(action, "github", "%s", message);
    json_object_set_new(action->error, "status", json_integer(405));
    return NULL;
}

/* The only way for a layer of a stack. GitHub accepts any request, and judges it later. */
static json_t *merge_async(Action *action) {
    json_auto_t *request = request_merge(action, "merge-async");
    /* An earlier request is still under way. */
    if (!request && github_forgive(action, 409))
        return action_sleep(action, ASYNC_POLL_MS) ? json_object() : NULL;
    g_autofree char *uuid = github_escape(json_text_at(request, "details.uuid"));
    for (int polls = 0; has_status(request, "pending") && polls < ASYNC_POLLS; polls++) {
        json_decref(request);
        request = action_sleep(action, ASYNC_POLL_MS)
                      ? github_get(action, PULL "/merge-async/%s", number_of(action), uuid)
                      : NULL;
    }
    if (has_status(request, "failed"))
        return refuse(action, json_text_at(request, "details.message"));
    if (has_status(request, "merged"))
        return outcome("merged");
    if (has_status(request, "enqueued"))
        return outcome("queued");
    return request ? json_object() : NULL;
}

static bool differs(const Action *action, const char *argument, const char *actual) {
    const char *expected = json_text_at(action->args, argument);
    return *expected && !g_str_equal(expected, actual);
}

json_t *perform_merge(Action *action) {
    /* Only REST tells of stacks on every version of GitHub. */
    json_auto_t *pull_request = github_get(action, PULL, number_of(action));
    json_auto_t *progress = pull_request ? read_progress(action) : NULL;
    if (!progress)
        return NULL;
    const char *base = json_text_at(progress, "baseRefName");
    if (g_str_equal(json_text_at(progress, "state"), "MERGED"))
        return outcome("merged");
    if (differs(action, "base_branch", base) ||
        differs(action, "head", json_text_at(progress, "headRefOid")))
        return json_object();
    if (is_queued(progress))
        return outcome("queued");
    if (!json_is_object(json_at(pull_request, "stack")))
        return uses_queue(action) ? enqueue(action, progress) : merge_now(action);
    if (!g_str_equal(json_text_at(pull_request, "stack.base.ref"), base))
        return refuse(action, "a merge would also merge the pull requests below it in its stack");
    return merge_async(action);
}
