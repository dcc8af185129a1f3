/* Reads an agent's edits out of files that it has had its hands on. */
#ifndef SHIP_GIT_EDITS_H
#define SHIP_GIT_EDITS_H

#include "git/repository.h"

typedef struct Edits {
    Repository *repository;
    const char *folder;
    const char *start;       /* the tree that was checked out */
    const char *const *jail; /* git reads the folder only under this command */
    char *after_setup;       /* the tracked files, as setup left them */
    GString *setup_paths;    /* the untracked files and folders that setup left */
} Edits;

void edits_clear(Edits *edits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edits, edits_clear)

/* Takes all that has changed so far to be the setup command's work, and not the agent's. */
bool edits_discount_setup(Edits *edits);

/* The tree that results from making the agent's edits to `start`. */
char *edits_tree(Edits *edits);

#endif
