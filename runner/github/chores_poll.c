/* Reads what people have lately said and done in a repository. */
#include <string.h>

#include "github/client.h"
#include "github/chores.h"
#include "github/uptake.h"
#include "json_text.h"

#define MAX_PAGES 30
#define MAX_REVIEWED_PULLS 100

typedef struct Feed {
    const char *name;
    const char *path;
    const char *time; /* the member that holds an item's time */
    bool oldest_first;
} Feed;

static const Feed feeds[] = {
    {"comments", "issues/comments?sort=created&direction=desc&per_page=100", "created_at", false},
    {"review_comments", "pulls/comments?sort=updated&direction=desc&per_page=100", "updated_at",
     false},
    {"events", "issues/events?per_page=100", "created_at", false},
    {"pulls", "pulls?state=open&sort=updated&direction=desc&per_page=100", "updated_at", false},
};

static json_t *pick(const json_t *from, const char *const *members) {
    json_t *picked = json_object();
    for (; *members; members++) {
        json_t *value = json_object_get(from, *members);
        if (value)
            json_object_set(picked, *members, value);
    }
    return picked;
}

/* GitHub's items run to tens of kilobytes each, of which the extension reads little. */
static json_t *slim(const json_t *item) {
    static const char *const members[] = {
        "id",    "number", "body",       "user",       "actor",
        "event", "label",  "created_at", "updated_at", "submitted_at",
        "path",  "line",   "html_url",   "issue_url",  "pull_request_url",
        NULL};
    static const char *const issue_members[] = {"number", "pull_request", NULL};
    json_t *picked = pick(item, members);
    if (json_object_get(item, "issue"))
        json_object_set_new(picked, "issue", pick(json_object_get(item, "issue"), issue_members));
    if (json_object_get(item, "head"))
        pull_describe(picked, item);
    return picked;
}

/* Adds the page's items from `since` on. Returns false if it also held an older one. */
static bool take_recent(json_t *items, const json_t *page, const Feed *feed, const char *since) {
    bool all_recent = true;
    size_t index;
    json_t *item;
    json_array_foreach (page, index, item) {
        /* GitHub writes every time in one form, so text order is time order. */
        if (strcmp(json_text_at(item, feed->time), since) >= 0)
            json_array_append_new(items, slim(item));
        else
            all_recent = false;
    }
    return all_recent;
}

/* One list that ship may not read must not hide the commands in the others. */
static bool skip_refused(Action *action, json_t *result) {
    g_autofree char *refusal = g_strdup_printf("%s: %s", json_text_at(action->error, "request"),
                                               json_text_at(action->error, "message"));
    if (!github_forgive(action, 403) && !github_forgive(action, 404))
        return github_forgive(action, 410); /* the repository has issues turned off */
    json_object_set_new(result, "refused", json_string_from_bytes(refusal, strlen(refusal)));
    return true;
}

/* Nor must one that is down, unless so many are that GitHub itself is. It is read again next time.
 */
static bool skip_failed(Action *action, const Feed *feed, json_t *result) {
    json_int_t status = json_integer_at(action->error, "status");
    json_int_t failed = json_integer_at(result, "failed") + 1;
    if (!g_str_equal(json_text_at(action->error, "source"), "github") ||
        (status > 0 && status < 500) || failed >= (json_int_t)G_N_ELEMENTS(feeds) ||
        !github_forgive(action, status))
        return false;
    json_object_set_new(result, "failed", json_integer(failed));
    json_object_del(json_object_get(result, "etags"), feed->name);
    return true;
}

static bool read_feed(Action *action, const Feed *feed, json_t *items, json_t *result) {
    json_t *etags = json_object_get(result, "etags");
    const char *since = json_text_at(action->args, "since");
    const char *known =
        json_text_at(json_object_get(json_at(action->args, "etags"), feed->name), "");
    g_autofree char *path = g_strdup(feed->path);
    for (int page = 0; path && page < MAX_PAGES; page++) {
        g_auto(GithubReply) reply = {0};
        GithubRequest request = {.path = path, .etags = page == 0 ? known : NULL};
        if (!github_send(action, &request, &reply))
            return skip_failed(action, feed, result) || skip_refused(action, result);
        /* An ETag vouches for its own page only, so it is kept where news lands on that page. */
        if (page == 0 && !(feed->oldest_first && reply.next))
            json_object_set_new(etags, feed->name, json_string(reply.etags));
        if (reply.status == 304 ||
            (!take_recent(items, reply.body, feed, since) && !feed->oldest_first))
            break;
        g_free(path);
        path = g_steal_pointer(&reply.next);
    }
    return true;
}

/* No list covers a whole repository's reviews, so they are read for each pull that changed. */
static bool read_reviews(Action *action, const json_t *pulls, json_t *reviews, json_t *result) {
    for (size_t i = 0; i < MIN(json_array_size(pulls), MAX_REVIEWED_PULLS); i++) {
        const json_t *pull = json_array_get(pulls, i);
        g_autofree char *path = g_strdup_printf(
            "pulls/%" JSON_INTEGER_FORMAT "/reviews?per_page=100", json_integer_at(pull, "number"));
        Feed feed = {path, path, "submitted_at", true};
        if (!read_feed(action, &feed, reviews, result))
            return false;
    }
    return true;
}

static json_t *new_list(json_t *result, const char *name) {
    json_t *list = json_array();
    json_object_set_new(result, name, list);
    return list;
}

static bool read_open_pulls(Action *action, json_t *result) {
    json_t *described = new_list(result, "open_pulls");
    json_auto_t *pulls = github_list(action, NULL, "pulls?state=open");
    for (size_t i = 0; i < json_array_size(pulls); i++) {
        json_t *picked = pick(json_array_get(pulls, i), (const char *const[]){"number", NULL});
        pull_describe(picked, json_array_get(pulls, i));
        json_array_append_new(described, picked);
    }
    return pulls != NULL;
}

json_t *perform_poll(Action *action) {
    json_auto_t *result = json_pack("{s:{}}", "etags");
    for (size_t i = 0; i < G_N_ELEMENTS(feeds); i++)
        if (!read_feed(action, &feeds[i], new_list(result, feeds[i].name), result))
            return NULL;
    if (!read_reviews(action, json_object_get(result, "pulls"), new_list(result, "reviews"),
                      result))
        return NULL;
    if (!poll_settings(action, result)) {
        json_object_del(json_object_get(result, "etags"), "settings");
        if (!skip_refused(action, result) &&
            !skip_failed(action, &(Feed){.name = "settings"}, result))
            return NULL;
    }
    if (json_is_true(json_at(action->args, "open_pulls")) && !read_open_pulls(action, result) &&
        !skip_refused(action, result))
        return NULL;
    return json_incref(result);
}
