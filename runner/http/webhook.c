#include <string.h>

#include "http/routes.h"
#include "json_text.h"
#include "log.h"
#include "loop/ingest.h"

#define SIGNATURE_PREFIX "sha256="
#define FORM_FIELD "payload="

static bool signed_with(const Request *request, const char *secret) {
    const char *header = request_header(request, "X-Hub-Signature-256");

    return g_str_has_prefix(header, SIGNATURE_PREFIX) &&
           request_is_signed(request, header + strlen(SIGNATURE_PREFIX), secret);
}

/* GitHub's form has one field, and no JSON begins as that does. Decodes the body in place. */
static json_t *read_payload(GString *body) {
    if (!g_str_has_prefix(body->str, FORM_FIELD))
        return json_from_bytes(body->str, body->len);

    char *payload = g_strdelimit(body->str + strlen(FORM_FIELD), "+", ' ');
    return json_from_bytes(payload, MHD_http_unescape(payload));
}

static void ingest(Request *request, const char *event, const char *delivery,
                   const json_t *payload) {
    g_autoptr(GString) text = g_string_new(NULL);
    DbError error;

    json_append_clean(text, payload);
    g_autofree char *woke = ingest_webhook(event, delivery, text->str, &error);
    if (!woke) {
        reply_db_error(request, &error);
        return;
    }
    g_autofree char *answer = g_strdup_printf("{\"woke\": %s}", woke);
    log_debug(NULL, "took the %s webhook %s: %s", event, delivery, answer);
    reply(request, MHD_HTTP_OK, MEDIA_JSON, answer);
}

void webhook_serve(Request *request, const char *secret) {
    const char *event = request_header(request, "X-GitHub-Event");
    const char *delivery = request_header(request, "X-GitHub-Delivery");

    if (strcmp(request->method, "POST") != 0) {
        reply_wrong_method(request, "POST");
    } else if (!secret) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "this runner takes no webhooks",
                    "Set GITHUB_WEBHOOK_SECRET for it, and the same secret on GitHub.");
    } else if (!signed_with(request, secret)) {
        reply_error(request, MHD_HTTP_UNAUTHORIZED, "X-Hub-Signature-256 is missing or wrong",
                    "The webhook's secret on GitHub must be the runner's GITHUB_WEBHOOK_SECRET.");
    } else if (!*event || !*delivery) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "X-GitHub-Event or X-GitHub-Delivery is missing",
                    "A proxy must pass GitHub's headers on.");
    } else {
        json_auto_t *payload = read_payload(request->body);

        if (json_is_object(payload))
            ingest(request, event, delivery, payload);
        else
            reply_error(request, MHD_HTTP_BAD_REQUEST, "the payload is not a JSON object",
                        "Send JSON, or a form with the one field \"payload\".");
    }
}
