#include "policy/precedence.h"

#include "policy/state.h"

bool permission_can_write(Text permission) {
    return same(permission, "admin") || same(permission, "maintain") || same(permission, "write");
}

bool command_is_errand(Text verb) {
    for (const char *const *job = job_names; *job != NULL; job++)
        if (same(verb, *job))
            return true;
    return same(verb, "status") || same(verb, "help");
}

bool command_gives_way(Text verb, Text later, bool later_began_session) {
    if (same(verb, "unfollow"))
        return same(later, "follow");
    if (same(verb, "follow"))
        return same(later, "unfollow") || same(later, "abort");
    /* An abort was meant for the session that ran when it was given, not for the next one. */
    if (same(verb, "abort"))
        return later_began_session &&
               (same(later, "ship") || same(later, "follow") || same(later, "instruct"));
    if (same(later, "abort"))
        return true;
    /* An instruction is kept through a pause. */
    if (same(verb, "instruct"))
        return false;
    return same(later, "pause") || (same(later, "resume") && !same(verb, "ship"));
}
