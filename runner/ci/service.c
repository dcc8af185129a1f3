#include "ci/service.h"

#include "ci/link.h"
#include "json_text.h"
#include "secrets.h"

#define MAX_REDIRECTS 3
#define LONGEST_REST_S 300
/* A system that hangs may then hold a runner's threads for a fifth of the time at most. */
#define REST_PER_WAIT 4

char *service_url(const Service *service) {
    return link_setting(service->url_variable, service->usual_url);
}

bool service_has_token(const Service *service) {
    return secret_from_environment(service->token_variable) != NULL;
}

static void leave_alone(Service *service, const HttpReply *reply, gint64 began) {
    gint64 now = g_get_monotonic_time();
    gint64 asked = reply->status != 429 ? 0
                                        : MAX(http_reply_number(reply, "retry-after"),
                                              http_reply_number(reply, "ratelimit-reset"));
    gint64 seconds = MAX(asked, REST_PER_WAIT * (now - began) / G_USEC_PER_SEC);
    service->left_alone_until = now + CLAMP(seconds, 0, LONGEST_REST_S) * G_USEC_PER_SEC;
}

static void fail_with(const Service *service, Action *action, const HttpReply *reply,
                      bool signed_) {
    json_auto_t *body = json_from_bytes(reply->body->str, reply->body->len);
    const char *said = json_text_at(body, "message");
    bool may_be_token = !signed_ && reply->status >= 401 && reply->status <= 404;
    if (action_cancelled(action))
        action_fail(action, "released", "the action was cancelled");
    else if (reply->status == 0)
        ci_fail(action, 0, "%s cannot be reached: %s", service->name, reply->failure);
    else
        ci_fail(action, reply->status, "%s answered %ld%s%.200s%s%s", service->name, reply->status,
                *said ? " " : "", said, may_be_token ? " to the token in " : "",
                may_be_token ? service->token_variable : "");
}

static bool may_visit(const Service *service, const char *url) {
    g_autofree char *api = service_url(service);
    return g_str_has_prefix(url, "https://") ||
           (g_str_has_prefix(url, "http://") && g_str_has_prefix(api, "http://"));
}

static bool exchange(Service *service, Action *action, HttpRequest request, HttpReply *reply) {
    gint64 began = g_get_monotonic_time();
    g_autofree char *url = g_strdup(request.url);
    if (began < service->left_alone_until) {
        ci_fail(action, 0, "%s is not answering", service->name);
        return false;
    }
    request.accept = request.sink ? "text/plain" : "application/json";
    request.cancel_fd = action->cancel_fd;
    for (int hops = 0;; hops++) {
        request.url = url;
        transport_send(&request, reply);
        if (!reply->redirect || request.only_once || hops == MAX_REDIRECTS ||
            !may_visit(service, reply->redirect))
            break;
        request.token = NULL;
        g_free(url);
        url = g_steal_pointer(&reply->redirect);
    }
    if (reply->status / 100 == 2)
        return true;
    if ((reply->status == 0 || reply->status == 429 || reply->status >= 500) &&
        !action_cancelled(action))
        leave_alone(service, reply, began);
    fail_with(service, action, reply, !request.token);
    return false;
}

static bool call(Service *service, Action *action, const char *path, HttpRequest request,
                 HttpReply *reply) {
    g_autofree char *api = service_url(service);
    g_autofree char *url = g_strconcat(api, path, NULL);
    request.url = url;
    request.token = secret_from_environment(service->token_variable);
    request.token_header = service->token_header;
    if (!request.token)
        ci_fail(action, 401, "Set %s on the runner to let ship read %s", service->token_variable,
                service->name);
    return request.token && exchange(service, action, request, reply);
}

/* A proxy's page in place of the reply is an outage like any other. */
static json_t *parsed(const Service *service, Action *action, const HttpReply *reply) {
    json_t *body = json_from_bytes(reply->body->str, reply->body->len);
    return body ? body : ci_fail(action, 0, "%s did not answer with JSON", service->name);
}

json_t *service_get(Service *service, const CiCheck *check, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    g_autofree char *spelt = g_strdup_vprintf(path, arguments);
    va_end(arguments);
    g_auto(HttpReply) reply = {0};
    if (!json_object_get(check->replies, spelt) &&
        call(service, check->action, spelt, (HttpRequest){.method = "GET"}, &reply))
        json_object_set_new(check->replies, spelt, parsed(service, check->action, &reply));
    return json_object_get(check->replies, spelt);
}

bool service_write(Service *service, Action *action, const char *method, const char *path,
                   const char *body) {
    g_autoptr(GString) text = g_string_new(body);
    g_auto(HttpReply) reply = {0};
    return action_confirm(action) &&
           call(service, action, path,
                (HttpRequest){.method = method, .body = text, .only_once = true}, &reply);
}

bool service_download(Service *service, Action *action, const char *path,
                      const LogRequest *request) {
    g_auto(HttpReply) reply = {0};
    return call(
        service, action, path,
        (HttpRequest){.method = "GET", .sink = request->sink, .sink_context = request->context},
        &reply);
}

json_t *service_get_signed(Service *service, Action *action, const char *url) {
    g_auto(HttpReply) reply = {0};
    if (!may_visit(service, url))
        return ci_fail(action, 400, "%s pointed to an address that is not HTTPS", service->name);
    return exchange(service, action, (HttpRequest){.method = "GET", .url = url}, &reply)
               ? parsed(service, action, &reply)
               : NULL;
}

bool service_built(const Service *service, const CiCheck *check, const char *commit) {
    if (*commit && g_ascii_strcasecmp(commit, check->sha) == 0)
        return true;
    ci_fail(check->action, 400, "%s does not show that the linked build is of this commit",
            service->name);
    return false;
}
