/* One HTTP exchange, on a kept connection where that is safe. It follows no redirect. */
#ifndef SHIP_GITHUB_TRANSPORT_H
#define SHIP_GITHUB_TRANSPORT_H

#include <glib.h>
#include <stdbool.h>

/* Takes the next part of a successful reply's body. False gives up. */
typedef bool (*BodySink)(const char *bytes, size_t length, void *context);

typedef struct HttpRequest {
    const char *method;
    const char *url;
    const char *token;        /* NULL sends none */
    const char *token_header; /* up to the token; NULL for a Bearer token */
    const char *accept;       /* NULL for GitHub's own type */
    const char *content_type; /* NULL for JSON */
    const char *etag;
    const GString *body;
    bool only_once;
    int cancel_fd;
    BodySink sink; /* NULL keeps the body in the reply */
    void *sink_context;
} HttpRequest;

typedef struct HttpReply {
    long status; /* 0 if no whole reply came */
    char *failure;
    GString *body;
    GHashTable *headers; /* by lower-case name */
    char *redirect;
} HttpReply;

void transport_setup(void);
void transport_send(const HttpRequest *request, HttpReply *reply);

const char *http_reply_header(const HttpReply *reply, const char *name);
/* -1 if the header is absent, or not a whole number. */
gint64 http_reply_number(const HttpReply *reply, const char *name);

void http_reply_clear(HttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpReply, http_reply_clear)

#endif
