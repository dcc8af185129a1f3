/* What a check's link names. Anyone who can post a status chooses it, so only ids are taken. */
#ifndef SHIP_CI_LINK_H
#define SHIP_CI_LINK_H

#include <stdbool.h>

#define LINK_MAX_BYTES 1000

/* Each is safe in a path, and empty if the link does not have it. */
typedef struct BuildLink {
    char project[320]; /* CircleCI's slug, or Buildkite's ORG/pipelines/NAME */
    char number[20];   /* CircleCI's job, or Buildkite's build */
    char workflow[37];
    char job[37];
} BuildLink;

/* `api` is the configured address. False if the link is on another site, or names no build. */
bool link_to_circleci(const char *url, const char *api, BuildLink *link);
bool link_to_buildkite(const char *url, const char *api, BuildLink *link);

/* Whether the link is at or under `site`, and holds nothing that could lead out of it. */
bool link_is_under(const char *url, const char *site);

bool link_is_web(const char *url);

/* A variable's value without white space around it or slashes after it. Free it with g_free. */
char *link_setting(const char *variable, const char *otherwise);

#endif
