/* Fits the facts to the base: what a stack's landing requires, and what a new base has voided. */
#include "policy/proof.h"
#include "policy/rules.h"

/* GitHub stamps whole seconds, so a run from the second of the change counts as before it. */
static bool is_void(const Turn *turn, Origin origin) {
    const State *state = turn->state;
    /* A push's run tests the branch alone. That is the merge too, if the branch holds the base. */
    bool tested_the_merge =
        origin.trigger == TRIGGER_PUSH && same(state->on_head.merged_base, turn->facts->base);

    return origin.at <= state->retargeted_at && !tested_the_merge;
}

static void drop_void_ci(Turn *turn, Facts *fitted) {
    const Facts *seen = turn->facts;

    fitted->checks = (__typeof__(fitted->checks)){0};
    fitted->runs = (__typeof__(fitted->runs)){0};
    EACH (check, seen->checks)
        if (is_void(turn, check->origin) && check_tests(turn->state, check))
            fitted->replaced_red |= check->colour != COLOUR_GREEN;
        else
            *APPEND(fitted->checks) = *check;
    EACH (run, seen->runs)
        if (is_void(turn, run->origin))
            fitted->replaced_red = true;
        else
            *APPEND(fitted->runs) = *run;
    turn->has_void_ci =
        fitted->checks.count < seen->checks.count || seen->pushed_at <= turn->state->retargeted_at;
}

/* A base with required checks of its own, such as a release branch, is itself the landing. */
static bool is_stacked(const Facts *facts) {
    return facts->parent_is_open && facts->required.count == 0;
}

bool take_bearings(Turn *turn) {
    const State *state = turn->state;
    const Landing *landing = &state->evidence.landing;
    bool retargeted = state->retargeted_at != 0 && !state->on_head.follows_retarget;
    Facts *fitted = NULL;

    if (is_stacked(turn->facts) && (!same(landing->from, state->base_branch) ||
                                    turn->now >= landing->at + turn->limits->stall_after))
        return inspect(turn, "stacked", (Order){.needs = NEED_LANDING});
    if (!retargeted && !is_stacked(turn->facts))
        return false;
    fitted = arena_alloc(sizeof(Facts));
    *fitted = *turn->facts;
    if (is_stacked(fitted))
        fitted->required = landing->required;
    if (retargeted)
        drop_void_ci(turn, fitted);
    turn->facts = fitted;
    return false;
}
