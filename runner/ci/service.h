/* A CI system's HTTP API. Its token goes to the configured address and nowhere else. */
#ifndef SHIP_CI_SERVICE_H
#define SHIP_CI_SERVICE_H

#include "ci/source.h"

typedef struct Service {
    const char *name;
    const char *url_variable, *usual_url;
    const char *token_variable;
    const char *token_header;        /* NULL for a Bearer token */
    _Atomic gint64 left_alone_until; /* monotonic microseconds */
} Service;

/* Free it with g_free. */
char *service_url(const Service *service);
bool service_has_token(const Service *service);

/* The reply is kept in check->replies, which owns it. */
json_t *service_get(Service *service, const CiCheck *check, const char *path, ...)
    G_GNUC_PRINTF(3, 4);

/* Sent once, and only while the lease holds. */
bool service_write(Service *service, Action *action, const char *method, const char *path,
                   const char *body);

bool service_download(Service *service, Action *action, const char *path,
                      const LogRequest *request);

/* JSON from a signed address that the API gave. It is sent no token. The caller releases it. */
json_t *service_get_signed(Service *service, Action *action, const char *url);

/* A link may name any build that the token can see, so one of another commit is refused. */
bool service_built(const Service *service, const CiCheck *check, const char *commit);

#endif
