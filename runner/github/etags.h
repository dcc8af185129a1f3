/*
 * An ETag holds only for the token that fetched it, and each runner of an App has tokens of its
 * own. So the database keeps "DIGEST HOLDER=ETAG ...": every runner's ETag for one and the same
 * body.
 */
#ifndef SHIP_GITHUB_ETAGS_H
#define SHIP_GITHUB_ETAGS_H

#include <glib.h>

/* The holder's ETag, or NULL. Free it with g_free. */
char *etags_find(const char *etags, const char *holder);

/* Adds the holder's ETag, and drops those that stand for another body. Free it with g_free. */
char *etags_add(const char *etags, const char *holder, const char *etag, const GString *body);

#endif
