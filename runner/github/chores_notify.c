/* The outgoing webhook. Its address is a secret, so no error repeats it. */
#include "github/chores.h"
#include "github/transport.h"
#include "json_text.h"
#include "secrets.h"

json_t *perform_notify(Action *action) {
    const char *url = secret_from_environment("SHIP_NOTIFY_URL");
    if (!url)
        return action_fail(action, "runner", "SHIP_NOTIFY_URL is not set");
    if (!action_confirm(action))
        return NULL;
    g_autoptr(GString) body = g_string_new(NULL);
    json_append_clean(body, json_object_get(action->args, "body"));
    HttpRequest request = {.method = "POST",
                           .url = url,
                           .body = body,
                           .only_once = true,
                           .cancel_fd = action->cancel_fd};
    g_auto(HttpReply) reply = {0};
    transport_send(&request, &reply);
    if (reply.status == 0)
        return action_fail(action, "runner", "SHIP_NOTIFY_URL did not answer: %s", reply.failure);
    if (reply.status / 100 != 2)
        return action_fail(action, "runner", "SHIP_NOTIFY_URL answered %ld", reply.status);
    return json_object();
}
