/* A round's unpushed commits, and the two forms in which they can land. */
#ifndef SHIP_GIT_ROUND_H
#define SHIP_GIT_ROUND_H

#include "git/commit.h"

typedef struct Round {
    Repository *repository;
    const char *root; /* the commit on GitHub that the round began at */
    GArray *made;     /* Drafts of the commits as they were made, oldest first */
    GArray *folded;   /* the merge of the base, if any, and then one commit for all edits, if any */
    GHashTable *addresses; /* those that ship commits from */
    GStringChunk *texts;
} Round;

void round_clear(Round *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

/* Takes the bundle, and reads the commits that lead up to `commit`. */
bool round_read(Round *round, Repository *repository, const char *commit, const char *bundle);

/* The round's merge of the base. Its `merged` is NULL if there was none. */
Draft round_merge(const Round *round);

/* `folded`, in which the edits get `message`. NULL after a failure. */
const GArray *round_fold(Round *round, const char *message);

/*
 * The commit in the history of `tip` with which the round landed, in either form. Ids differ with
 * each signature, so it goes by trees and parents, and by the author, since a person may push the
 * same fix. Check action->error after a NULL.
 */
char *round_landed(Round *round, const char *tip);

#endif
