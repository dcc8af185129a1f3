/* Keeps the cache within SHIP_CACHE_MB, on a thread of its own so that no action waits for it. */
#ifndef SHIP_GIT_JANITOR_H
#define SHIP_GIT_JANITOR_H

/* Empties the trash and, if a review is due, repacks mirrors and evicts repositories. */
void janitor_call(void);

/* Makes a review due, as after an agent's run or the first fetch of a repository. */
void janitor_expect_growth(void);

/* After a write has failed: the next review frees some room, however small the cache is. */
void janitor_want_room(void);

#endif
