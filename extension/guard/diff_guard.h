/* Finds changes that make checks pass by weakening them. */
#ifndef SHIP_GUARD_DIFF_GUARD_H
#define SHIP_GUARD_DIFF_GUARD_H

#include <stdbool.h>
#include <stddef.h>

/*
 * True if the git diff deletes or skips tests, or loosens CI or test configuration, in a way that
 * `requests` (what people with write access asked for) does not ask for. `reason` then names the
 * files and what was done to each.
 */
bool diff_weakens_checks(const char *diff, const char *requests, char *reason, size_t reason_size);

#endif
