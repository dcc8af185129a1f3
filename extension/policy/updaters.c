/*
 * Dependabot and Renovate rebase their own branches, until anyone else adds a commit. So on a
 * followed update ship pushes only a fix, and leaves catching up with the base to them.
 */
#include "policy/rules.h"

/* In units of ship.stall_after: six hours by default, since Renovate runs only now and then. */
#define REBASE_PATIENCE 36

/* A Renovate of one's own runs under any login, but keeps its branches' prefix. */
bool is_update(const Turn *turn) {
    const Facts *facts = turn->facts;

    if (facts->fork)
        return false;
    return same(facts->author, "dependabot") || same(facts->author, "renovate") ||
           (!blank(facts->branch) && strncmp(facts->branch, "renovate/", strlen("renovate/")) == 0);
}

/* Each keeps its branch to one commit, so a second is someone else's. */
bool bot_rebases(const Turn *turn) {
    return turn->limits->is_followed && is_update(turn) && turn->facts->commit_count == 1 &&
           !instruction_waits(turn->state) && blank(turn->state->round.commit);
}

bool wait_for_rebase(Turn *turn, Text verdict) {
    const Facts *facts = turn->facts;
    Text detail =
        textf("Waiting for %s to rebase the branch on %s. A commit of ship's would end its "
              "rebases.",
              facts->author, facts->base_branch);

    return bot_rebases(turn) &&
           wait_patiently(turn, (Wait){verdict, REASON_WAITING, AWAIT_PUSH, 0}, detail,
                          (Patience){TIMER_REBASE, REBASE_PATIENCE * turn->limits->stall_after,
                                     false, REASON_REBASE_NEEDED, detail});
}
