/* Shows a session's progress, for `ship run`. */
#ifndef SHIP_CLI_PROGRESS_H
#define SHIP_CLI_PROGRESS_H

#include <stdbool.h>

/* Returns the exit code, once the session is over and its comment says so, or after a signal. */
int progress_follow(const char *session, bool wait_for_review);

#endif
