/* Makes trees from trees, without a work tree. */
#ifndef SHIP_GIT_TREE_H
#define SHIP_GIT_TREE_H

#include "git/repository.h"

/* `tree` with these entries put in: records of "MODE ID\tPATH", where mode 0 removes the path. */
char *tree_with(Repository *repository, const char *tree, const GString *entries);

/* `onto`, with each path as `to` has it where that differs from `from`. `only` may limit them. */
char *tree_carry(Repository *repository, const char *from, const char *to, char *const *only,
                 const char *onto);

#endif
