/* Each write reads first, and does nothing if it has already happened. */
#include <string.h>

#include "github/actions.h"
#include "github/client.h"
#include "github/post.h"
#include "json_text.h"

#define ID "%" JSON_INTEGER_FORMAT

/* Releases a write's reply, and gives the empty result if there was one. */
static json_t *done(json_t *reply) {
    json_t *result = reply ? json_object() : NULL;
    json_decref(reply);
    return result;
}

static json_t *read_pull_request(Action *action) {
    return github_get(action, "pulls/" ID, json_integer_at(action->args, "pr"));
}

json_t *perform_reply(Action *action) {
    json_auto_t *ids = json_array();
    size_t index;
    json_t *reply;
    json_array_foreach (json_at(action->args, "replies"), index, reply) {
        const char *thread = json_text_at(reply, "thread");
        const char *body = json_text_at(reply, "body");
        const char *marker = json_text_at(reply, "marker");
        json_t *id = *thread
                         ? post_in_thread(action, thread, body, marker,
                                          json_is_true(json_at(reply, "resolve")))
                         : post_comment(action, json_integer_at(action->args, "pr"), body, marker);
        if (json_array_append_new(ids, id) != 0)
            return NULL;
    }
    return json_pack("{s:O}", "ids", ids);
}

/* GitHub refuses a range that begins where it ends. */
static json_t *review_comment(const json_t *suggestion) {
    json_int_t from = json_integer_at(suggestion, "from_line");
    json_int_t to = json_integer_at(suggestion, "to_line");
    return json_pack("{s:s, s:s, s:s, s:I, s:s*, s:o*}", "path", json_text_at(suggestion, "path"),
                     "body", json_text_at(suggestion, "body"), "side", "RIGHT", "line", to,
                     "start_side", from < to ? "RIGHT" : NULL, "start_line",
                     from < to ? json_integer(from) : NULL);
}

json_t *perform_offer(Action *action) {
    json_auto_t *review = json_pack("{s:s, s:s, s:s, s:[]}", "event", "COMMENT", "commit_id",
                                    json_text_at(action->args, "head"), "body",
                                    json_text_at(action->args, "body"), "comments");
    size_t index;
    json_t *suggestion;
    json_array_foreach (json_at(action->args, "suggestions"), index, suggestion)
        json_array_append_new(json_at(review, "comments"), review_comment(suggestion));
    return done(post_review(action, json_integer_at(action->args, "pr"), review,
                            json_text_at(action->args, "marker")));
}

static bool has_login(const json_t *users, const char *login) {
    for (size_t i = 0; i < json_array_size(users); i++)
        if (g_ascii_strcasecmp(json_text_at(json_array_get(users, i), "login"), login) == 0)
            return true;
    return false;
}

json_t *perform_request_review(Action *action) {
    json_auto_t *pull_request = read_pull_request(action);
    if (!pull_request)
        return NULL;
    json_auto_t *missing = json_array();
    size_t index;
    json_t *login;
    json_array_foreach (json_at(action->args, "logins"), index, login)
        if (!has_login(json_at(pull_request, "requested_reviewers"), json_text_at(login, "")))
            json_array_append(missing, login);
    if (json_array_size(missing) == 0)
        return json_object();
    return done(github_write(action, "POST", json_pack("{s:O}", "reviewers", missing),
                             "pulls/" ID "/requested_reviewers",
                             json_integer_at(action->args, "pr")));
}

json_t *perform_mark_ready(Action *action) {
    json_auto_t *pull_request = read_pull_request(action);
    if (!pull_request)
        return NULL;
    if (!json_is_true(json_at(pull_request, "draft")))
        return json_object();
    return done(github_mutate(
        action,
        "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id})"
        " { pullRequest { id } } }",
        json_pack("{s:s}", "id", json_text_at(action->args, "node"))));
}

static json_t *create_pull_request(Action *action, bool draft) {
    const json_t *args = action->args;
    return github_write(action, "POST",
                        json_pack("{s:s, s:s, s:s, s:s, s:b}", "head", json_text_at(args, "branch"),
                                  "base", json_text_at(args, "base_branch"), "title",
                                  json_text_at(args, "title"), "body", json_text_at(args, "body"),
                                  "draft", draft),
                        "pulls");
}

static bool drafts_are_unsupported(Action *action) {
    g_autofree char *message = g_ascii_strdown(json_text_at(action->error, "message"), -1);
    return strstr(message, "draft pull requests are not supported") && github_forgive(action, 422);
}

json_t *perform_open_pr(Action *action) {
    g_autofree char *head =
        g_strconcat(action->owner, ":", json_text_at(action->args, "branch"), NULL);
    g_autofree char *escaped = github_escape(head);
    json_auto_t *existing = github_get(action, "pulls?state=all&head=%s", escaped);
    if (!existing)
        return NULL;
    json_auto_t *pull_request = json_incref(json_array_get(existing, 0));
    if (!pull_request)
        pull_request = create_pull_request(action, true);
    if (!pull_request && drafts_are_unsupported(action))
        pull_request = create_pull_request(action, false);
    return pull_request ? json_pack("{s:I}", "number", json_integer_at(pull_request, "number"))
                        : NULL;
}

json_t *perform_dispatch(Action *action) {
    g_autofree char *file = g_path_get_basename(json_text_at(action->args, "workflow"));
    g_autofree char *workflow = github_escape(file);
    json_auto_t *runs =
        github_get(action, "actions/workflows/%s/runs?event=workflow_dispatch&head_sha=%s",
                   workflow, json_text_at(action->args, "head"));
    if (!runs)
        return NULL;
    if (json_at(runs, "workflow_runs.0"))
        return json_object();
    return done(github_write(action, "POST",
                             json_pack("{s:s}", "ref", json_text_at(action->args, "branch")),
                             "actions/workflows/%s/dispatches", workflow));
}
