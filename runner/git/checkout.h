/* Brings a desk's files to a tree, rewriting only what differs from the last run's. */
#ifndef SHIP_GIT_CHECKOUT_H
#define SHIP_GIT_CHECKOUT_H

#include "git/repository.h"

/*
 * Afterwards `folder` holds the tree's files, with its submodules' and its Git LFS files, and
 * nothing else, whatever was done to it before, and the private repository's index describes them.
 */
bool checkout_tree(Repository *repository, const char *tree, const char *folder);

#endif
