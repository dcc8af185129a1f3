#include "github/uptake.h"

#include "config/config.h"
#include "github/client.h"
#include "json_text.h"

#define ID "%" JSON_INTEGER_FORMAT

void pull_describe(json_t *picked, const json_t *pull) {
    json_t *labels = json_array();
    size_t index;
    json_t *label;
    json_array_foreach (json_at(pull, "labels"), index, label)
        json_array_append(labels, json_at(label, "name"));
    json_object_update_new(
        picked, json_pack("{sO?sO?sO?sO?sO?sO?so}", "state", json_at(pull, "state"), "draft",
                          json_at(pull, "draft"), "author", json_at(pull, "user.login"), "base",
                          json_at(pull, "base.ref"), "base_repo", json_at(pull, "base.repo.id"),
                          "head_repo", json_at(pull, "head.repo.id"), "labels", labels));
}

json_t *inspect_pull(Action *action, const json_t *argument) {
    json_int_t number = json_integer_at(argument, "pr");
    json_auto_t *pull = github_get(action, "pulls/" ID, number);
    if (!pull)
        return NULL;
    json_auto_t *events = json_array_size(json_at(pull, "labels")) > 0
                              ? github_list(action, NULL, "issues/" ID "/events", number)
                              : json_array();
    if (!events)
        return NULL;
    json_t *added = json_array();
    size_t index;
    json_t *event;
    json_array_foreach (events, index, event)
        if (g_str_equal(json_text_at(event, "event"), "labeled"))
            json_array_append_new(added, json_pack("{sO?sO?}", "name", json_at(event, "label.name"),
                                                   "by", json_at(event, "actor.login")));
    json_t *described = json_pack("{sosO?}", "labeled", added, "head", json_at(pull, "head.sha"));
    pull_describe(described, pull);
    return described;
}

static json_t *read_blob(Action *action, const json_t *entry) {
    if (json_integer_at(entry, "size") > (json_int_t)CONFIG_MAX_BYTES)
        return json_pack("{sb}", "too_large", true);
    json_auto_t *blob = github_get(action, "git/blobs/%s", json_text_at(entry, "sha"));
    if (!blob)
        return NULL;
    gsize length = 0;
    g_autofree char *text = (char *)g_base64_decode(json_text_at(blob, "content"), &length);
    return json_string_from_bytes(text, length);
}

/* The root of the default branch names each file by its content, so none is read twice. */
bool poll_settings(Action *action, json_t *result) {
    GithubRequest request = {.path = "git/trees/HEAD",
                             .etags = json_text_at(action->args, "etags.settings")};
    g_auto(GithubReply) reply = {0};
    /* 409: the repository is empty. */
    if (!github_send(action, &request, &reply) && !github_forgive(action, 404) &&
        !github_forgive(action, 409))
        return false;
    if (reply.etags)
        json_object_set_new(json_at(result, "etags"), "settings", json_string(reply.etags));
    if (reply.status == 304)
        return true;
    json_auto_t *files = json_object();
    g_autoptr(GString) version = g_string_new("");
    size_t index;
    json_t *entry;
    json_array_foreach (json_at(reply.body, "tree"), index, entry) {
        const char *path = json_text_at(entry, "path");
        if (g_str_equal(json_text_at(entry, "type"), "blob") &&
            (g_str_equal(path, "ship.yml") || g_str_equal(path, "ship.yaml"))) {
            json_object_set(files, path, entry);
            g_string_append(version, json_text_at(entry, "sha"));
        }
    }
    if (g_str_equal(version->str, json_text_at(action->args, "settings")))
        return true;
    const char *path;
    json_object_foreach (files, path, entry)
        if (json_object_set_new(files, path, read_blob(action, entry)) != 0)
            return false;
    json_object_set_new(result, "settings",
                        json_pack("{sssO}", "version", version->str, "files", files));
    return true;
}
