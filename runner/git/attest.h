/* Has GitHub make a commit through its Git data API, which signs what an App commits. */
#ifndef SHIP_GIT_ATTEST_H
#define SHIP_GIT_ATTEST_H

#include "git/commit.h"

/* Returns the id of a commit that GitHub calls verified. It is fetched, and on no branch yet. */
char *attest_commit(Repository *repository, const Draft *draft, const char *parent);

#endif
