#include "github/pages.h"

#include <glib.h>

#include "github/fragments.h"
#include "json_text.h"

/* For all of a probe's lists together. */
#define MAX_LATER_PAGES 100

#define HEAD_PATH "pullRequest.commits.nodes.0.commit"

/* A list that may run to more pages: where its holder is in the result, and where it is in that. */
typedef struct List {
    const char *holder;
    const char *path;
    const char *selection;
} List;

/* Checks come first, so that no flood of comments can use up their pages. */
static const List lists[] = {
    {HEAD_PATH, "checkSuites", "Commit { checkSuites(first: 100, after: $after) { ...Suites } }"},
    {HEAD_PATH, "statusCheckRollup.contexts",
     "Commit { statusCheckRollup { contexts(first: 100, after: $after) { ...Checks } } }"},
    {"pullRequest", "reviewThreads",
     "PullRequest { reviewThreads(first: 50, after: $after) { ...Threads } }"},
    {"pullRequest", "reviews", "PullRequest { reviews(first: 100, after: $after) { ...Reviews } }"},
    {"pullRequest", "comments",
     "PullRequest { comments(first: 100, after: $after) { ...Comments } }"},
    {"issue", "comments", "Issue { comments(first: 100, after: $after) { ...Comments } }"},
};

static const List thread_comments = {
    NULL, "comments",
    "PullRequestReviewThread { comments(first: 100, after: $after) { ...ThreadComments } }"};

typedef struct Reading {
    Action *action;
    json_t *result;
    int pages_left;
} Reading;

/* The whole reply. Its errors join the probe's. */
static json_t *ask_more(Reading *reading, const char *query, json_t *variables) {
    json_t *reply = query_with_fragments(reading->action, query, variables);
    json_array_extend(json_at(reading->result, "errors"), json_at(reply, "errors"));
    return reply;
}

/* GitHub does not always list the head last, as after a change of the base branch. */
static bool read_head(Reading *reading) {
    json_t *head = json_at(reading->result, "pullRequest.headRefOid");
    const json_t *last = json_at(reading->result, HEAD_PATH ".oid");
    if (!last || json_equal(last, head))
        return true;
    json_t *variables = repository_variables(reading->action);
    json_object_set(variables, "head", head);
    json_auto_t *reply =
        ask_more(reading,
                 "query($owner: String!, $repo: String!, $head: GitObjectID) {"
                 " repository(owner: $owner, name: $repo) { object(oid: $head) { ...Head } } }",
                 variables);
    json_t *commit = json_at(reply, "data.repository.object");
    if (json_is_object(commit))
        json_object_set(json_at(reading->result, "pullRequest.commits.nodes.0"), "commit", commit);
    return reply != NULL;
}

/* A list that cannot be read to its end keeps hasNextPage, which tells the extension so. */
static bool read_list(Reading *reading, const json_t *holder, const List *kind) {
    json_t *list = json_at(holder, kind->path);
    while (reading->pages_left > 0 && json_is_true(json_at(list, "pageInfo.hasNextPage"))) {
        reading->pages_left--;
        g_autofree char *query = g_strdup_printf(
            "query($id: ID!, $after: String) { node(id: $id) { ... on %s } }", kind->selection);
        json_auto_t *reply = ask_more(reading, query,
                                      json_pack("{s:s, s:s}", "id", json_text_at(holder, "id"),
                                                "after", json_text_at(list, "pageInfo.endCursor")));
        const json_t *page = json_at(json_at(reply, "data.node"), kind->path);
        if (!json_is_object(page))
            return reply != NULL;
        json_array_extend(json_at(list, "nodes"), json_at(page, "nodes"));
        json_object_set(list, "pageInfo", json_at(page, "pageInfo"));
    }
    return true;
}

bool read_later_pages(Action *action, json_t *result) {
    Reading reading = {action, result, MAX_LATER_PAGES};
    if (!read_head(&reading))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (!read_list(&reading, json_at(result, lists[i].holder), &lists[i]))
            return false;
    const json_t *threads = json_at(result, "pullRequest.reviewThreads.nodes");
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        if (!json_is_true(json_at(thread, "isResolved")) &&
            !read_list(&reading, thread, &thread_comments))
            return false;
    }
    return true;
}
