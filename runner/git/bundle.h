/* The bundles in which unpushed commits travel to whichever runner takes the next step. */
#ifndef SHIP_GIT_BUNDLE_H
#define SHIP_GIT_BUNDLE_H

#include "git/repository.h"

/*
 * Adds `commit` to the result, and a `bundle` with all of its history that GitHub lacks. It refuses
 * one that holds a secret or is too large.
 */
bool bundle_into(json_t *result, Repository *repository, const char *commit);

/* Brings a bundle's objects into the repository, fetching the commits that it builds on. */
bool bundle_take(Repository *repository, const char *base64);

/* Sends GitHub those of the bundle's Git LFS objects that `commit` needs. */
bool bundle_upload_lfs(Repository *repository, const char *commit);

#endif
