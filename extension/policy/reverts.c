/* On a followed pull request, a change of ship's that a person took out is not made again. */
#include "policy/rules.h"

#define COMMITS_KEPT 20

void remember_commit(State *state, const Round *round, Text before) {
    OwnCommits *commits = &state->follow.commits;
    OwnCommits kept = {0};

    for (int i = (int)greatest(0, commits->count - COMMITS_KEPT + 1); i < commits->count; i++)
        *APPEND(kept) = commits->items[i];
    if (round->has_edits && !blank(before)) {
        *APPEND(kept) = (OwnCommit){state->head, before, round->settled, NULL};
        *commits = kept;
    }
}

Text pusher(const Turn *turn) {
    EACH (push, turn->state->evidence.pushes)
        if (!push->by_bot && !(is_update(turn) && same(push->actor, turn->facts->author)))
            return blank(push->actor) ? "Someone" : push->actor;
    return NULL;
}

/* What a bot pushed over is only forgotten, since a bot means nothing by it. */
bool look_for_reverts(Turn *turn) {
    State *state = turn->state;
    OwnCommits kept = {0};
    bool any_stands = false;

    EACH (own, state->follow.commits)
        any_stands |= blank(own->reverted_by);
    if (!turn->limits->is_followed || !any_stands)
        return false;
    if (!same(state->evidence.undone_head, turn->facts->head))
        return inspect(turn, "head_moved", (Order){.needs = NEED_PUSHES | NEED_UNDONE});
    EACH (own, state->follow.commits) {
        bool is_undone = blank(own->reverted_by) && texts_have(state->evidence.undone, own->commit);

        if (is_undone)
            own->reverted_by = state->evidence.pushes.count > 0 ? pusher(turn) : "Someone";
        if (!is_undone || !blank(own->reverted_by))
            *APPEND(kept) = *own;
    }
    state->follow.commits = kept;
    return false;
}

const OwnCommit *reverted_fix(const State *state, Text signature) {
    EACH (own, state->follow.commits)
        if (!blank(own->reverted_by) && texts_have(own->signatures, signature))
            return own;
    return NULL;
}

/* Fixers would put back whatever of theirs was in the commit. */
bool may_run_fixers(const Turn *turn) {
    EACH (own, turn->state->follow.commits)
        if (!blank(own->reverted_by))
            return false;
    return turn->limits->has_fixers;
}

bool wait_on_reverted_fix(Turn *turn) {
    Triage sorted;

    if (turn->state->follow.commits.count == 0)
        return false;
    sorted = triage(turn);
    EACH (red, sorted.reds) {
        const OwnCommit *own = reverted_fix(turn->state, red->finding.signature);

        if (own != NULL && red->remedy == REMEDY_AGENT)
            return wait_for(turn, (Wait){"failing_checks", REASON_FIX_REVERTED, AWAIT_CHECKS, 0},
                            textf("%s fails as it did before %s, which %s took out. ship does not "
                                  "make that change again.",
                                  red->finding.name, short_sha(own->commit), own->reverted_by));
    }
    return false;
}
