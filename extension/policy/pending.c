/* Checks that have yet to report. Silence is never green. */
#include "policy/rules.h"

#define VERDICT "pending_checks"
/* Builds can be long, so running checks get this many times ship.stall_after. */
#define RUNNING_PATIENCE 12

static bool satisfies(const Check *check, const Requirement *requirement) {
    return same(check->name, requirement->name) &&
           (requirement->app == 0 || check->id == 0 || check->app == requirement->app);
}

bool check_is_required(const Facts *facts, const Check *check) {
    EACH (requirement, facts->required)
        if (satisfies(check, requirement))
            return true;
    return false;
}

bool check_is_ignored(const Turn *turn, const Check *check) {
    return texts_match(turn->limits->ignored_checks, check->name) &&
           !check_is_required(turn->facts, check);
}

/* An ordinary wait until `patience` runs out, and then a person's. */
static bool wait_patiently(Turn *turn, Millis patience, Reason then, Text waiting, Text stalled) {
    Millis limit = waiting_since(turn, waiting) + patience;

    if (turn->now < limit)
        return wait_for(turn, (Wait){VERDICT, REASON_WAITING, AWAIT_CHECKS, limit}, waiting);
    return wait_for(turn, (Wait){VERDICT, then, AWAIT_CHECKS, 0}, stalled);
}

static bool wait_for_running(Turn *turn) {
    Texts running = {0};
    Text what = NULL;

    EACH (check, turn->facts->checks)
        if (check->colour == COLOUR_PENDING && !check_is_ignored(turn, check))
            texts_add(&running, blank(check->name) ? "a check" : check->name);
    if (running.count == 0)
        EACH (run, turn->facts->runs)
            if (run->colour == COLOUR_PENDING)
                texts_add(&running, blank(run->name) ? "a workflow" : run->name);
    if (running.count == 0)
        return false;
    what = textf("%s on %s", texts_listed(running), short_sha(turn->facts->head));
    return wait_patiently(turn, RUNNING_PATIENCE * turn->limits->stall_after, REASON_CHECKS_STALLED,
                          textf("Waiting for checks: %s.", what),
                          textf("These checks are not finishing: %s.", what));
}

static bool wait_for_required(Turn *turn) {
    const Facts *facts = turn->facts;
    Texts missing = {0};
    Text what = NULL;

    EACH (requirement, facts->required) {
        bool reported = false;

        EACH (check, facts->checks)
            reported |= satisfies(check, requirement);
        if (!reported)
            texts_add(&missing, requirement->name);
    }
    /* A required check may be one that starts only when the draft is marked ready. */
    if (missing.count == 0 || facts->draft)
        return false;
    what = textf("%s on %s", texts_listed(missing), short_sha(facts->head));
    return wait_patiently(turn, turn->limits->stall_after, REASON_CHECKS_MISSING,
                          textf("Waiting for required checks to start: %s.", what),
                          textf("These required checks never reported: %s.", what));
}

/* Fewer checks than on the last head, or none new since the draft ended: more may be coming. */
static bool wait_for_latecomers(Turn *turn) {
    const State *state = turn->state;
    const Facts *facts = turn->facts;
    Millis since = 0;

    if (facts->checks.count < greatest(1, state->prior_check_count))
        since = state->on_head.since;
    if (facts->draft || facts->run_count <= state->on_head.runs_as_draft)
        since = greatest(since, state->on_head.undrafted_at);
    return since != 0 && turn->now < since + turn->limits->check_grace &&
           wait_for(turn,
                    (Wait){VERDICT, REASON_WAITING, AWAIT_CHECKS,
                           least(next_look(turn, since), since + turn->limits->check_grace)},
                    textf("Waiting for checks to start on %s.", short_sha(facts->head)));
}

static bool wait_for_any(Turn *turn) {
    const State *state = turn->state;
    const Facts *facts = turn->facts;
    Text head = short_sha(facts->head);
    bool has_ci = state->had_checks || facts->base_has_checks || facts->run_count > 0;

    if (facts->checks.count > 0)
        return false;
    if (facts->runs.count > 0)
        return wait_for(turn, (Wait){VERDICT, REASON_CI_UNTESTED, AWAIT_CHECKS, 0},
                        textf("CI untested: no run on %s started a job. GitHub Actions is "
                              "the problem, not the code.",
                              head));
    if (facts->draft)
        return false;
    if (!has_ci && !same(state->evidence.signs_head, facts->head))
        return inspect(turn, VERDICT, (Order){.needs = NEED_CI_SIGNS});
    if (!has_ci && !state->evidence.signs_of_ci) {
        note(turn, "This repository has no CI, so nothing tested the code.");
        return false;
    }
    return wait_patiently(turn, turn->limits->stall_after, REASON_CHECKS_MISSING,
                          textf("Waiting for checks to start on %s.", head),
                          textf("The repository has CI, but no check ever started on %s.", head));
}

bool wait_for_checks(Turn *turn) {
    return wait_for_running(turn) || wait_for_latecomers(turn) || wait_for_required(turn) ||
           wait_for_any(turn);
}
