/* Where GitHub is: github.com, or what GITHUB_API_URL names. */
#ifndef SHIP_GITHUB_HOST_H
#define SHIP_GITHUB_HOST_H

#include <stdbool.h>

/* NULL, or what is wrong with GITHUB_API_URL. */
const char *host_setup(void);

/* Neither ends in a slash. */
const char *host_rest_url(void);
const char *host_graphql_url(void);

/* Whether the URL has the API's scheme, host and port, and so may be sent the token. */
bool host_owns(const char *url);

/* Whether a download may go on there: over HTTPS, or over HTTP if the API itself does. */
bool host_may_redirect_to(const char *url);

#endif
