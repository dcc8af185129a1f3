/* Tracking comments and other posts, and the look-up that comes before a command is taken. */
#include "github/actions.h"
#include "github/client.h"
#include "github/post.h"
#include "github/chores.h"
#include "json_text.h"
#include "tickets.h"

/* Takes over the id, which is NULL after a failure. */
static json_t *posted(json_t *id) {
    return id ? json_pack("{s:o}", "id", id) : NULL;
}

json_t *perform_post(Action *action) {
    if (ticket_source_of(action))
        return ticket_source_of(action)->write(action);
    return posted(post_comment(action, json_integer_at(action->args, "number"),
                               json_text_at(action->args, "body"),
                               json_text_at(action->args, "marker")));
}

json_t *perform_comment(Action *action) {
    if (ticket_source_of(action))
        return ticket_source_of(action)->write(action);
    const char *body = json_text_at(action->args, "body");
    const char *thread = json_text_at(action->args, "thread");
    if (*thread) {
        json_auto_t *reply =
            post_in_thread(action, thread, body, json_text_at(action->args, "marker"), false);
        /* A thread that was deleted leaves the conversation. */
        if (!json_is_null(reply))
            return reply ? json_object() : NULL;
    }
    json_int_t known = json_integer_at(action->args, "id");
    if (known) {
        json_t *id = post_edit(action, known, body);
        if (id || !github_forgive(action, 404))
            return posted(id);
    }
    return posted(post_or_edit(action, json_integer_at(action->args, "number"), body,
                               json_text_at(action->args, "marker")));
}

/* A label that is gone, or that ship may not remove, must not keep its command from being taken. */
static bool remove_label(Action *action, const char *name) {
    g_autofree char *escaped = github_escape(name);
    json_auto_t *left =
        github_write(action, "DELETE", NULL, "issues/%" JSON_INTEGER_FORMAT "/labels/%s",
                     json_integer_at(action->args, "number"), escaped);
    return left || github_forgive(action, 404) || github_forgive(action, 403);
}

json_t *perform_authorize(Action *action) {
    json_auto_t *result = perform_inspect(action);
    if (!result)
        return NULL;
    size_t index;
    json_t *label;
    json_array_foreach (json_object_get(action->args, "labels"), index, label)
        if (!remove_label(action, json_string_value(label)))
            return NULL;
    return json_incref(result);
}
