/* Whose word counts, and which of two commands stands. */
#ifndef SHIP_POLICY_PRECEDENCE_H
#define SHIP_POLICY_PRECEDENCE_H

#include "policy/values.h"

/* `permission` is a person's access to the repository, as GitHub names it. */
bool permission_can_write(Text permission);

/* Whether a command that reaches ship late gives way to one that was given after it. */
bool command_gives_way(Text verb, Text later, bool later_began_session);

/* Whether the command leaves the session alone. */
bool command_is_errand(Text verb);

#endif
