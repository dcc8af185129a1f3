/* Checks that have yet to report. Silence is never green. */
#include "policy/rules.h"

#define VERDICT "pending_checks"
/* Builds can be long, so running checks get this many times ship.stall_after. */
#define RUNNING_PATIENCE 12

/* Where the App is unknown the name decides, and GitHub blocks the merge if that is wrong. */
static bool satisfies(const Check *check, const Requirement *requirement) {
    return same(check->name, requirement->name) &&
           (requirement->app == 0 || check->app <= 0 || check->app == requirement->app);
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

bool wait_while_running(Turn *turn, Wait wait, Text detail, Text stalled) {
    return wait_patiently(turn, wait, detail,
                          (Patience){detail, RUNNING_PATIENCE * turn->limits->stall_after, false,
                                     REASON_CHECKS_STALLED, stalled});
}

static bool wait_for_start(Turn *turn, Text detail, Text stalled) {
    return wait_patiently(
        turn, (Wait){VERDICT, REASON_WAITING, AWAIT_CHECKS, 0}, detail,
        (Patience){detail, turn->limits->stall_after, false, REASON_CHECKS_MISSING, stalled});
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
    return wait_while_running(turn, (Wait){VERDICT, REASON_WAITING, AWAIT_CHECKS, 0},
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
    return wait_for_start(turn, textf("Waiting for required checks to start: %s.", what),
                          textf("These required checks never reported: %s.", what));
}

static bool has_check_named(const Facts *facts, Text name) {
    EACH (check, facts->checks)
        if (same(check->name, name))
            return true;
    return false;
}

void expect_again(Turn *turn, Failures failures) {
    EACH (failure, failures)
        if (has_check_named(turn->facts, failure->check))
            texts_add(&turn->state->history.unproven, failure->check);
}

/* A fix is not proven by other checks passing, while the one that failed stays away. */
static bool wait_for_proof(Turn *turn) {
    Texts missing = {0};
    Text what = NULL;

    EACH (name, turn->state->history.unproven)
        if (!has_check_named(turn->facts, *name) &&
            !texts_match(turn->limits->ignored_checks, *name))
            texts_add(&missing, *name);
    if (missing.count == 0)
        return false;
    what = textf("%s on %s", texts_listed(missing), short_sha(turn->facts->head));
    return wait_for_start(turn, textf("Waiting for checks that failed to run again: %s.", what),
                          textf("These checks failed, and never ran again: %s. If they are gone "
                                "for good, say so in an instruction.",
                                what));
}

/* More may be coming, unless the last head had no more than this, or the draft's end brought some.
 */
static bool wait_for_latecomers(Turn *turn) {
    const State *state = turn->state;
    const Facts *facts = turn->facts;
    Millis since = 0;

    if (state->prior_check_count == 0 || facts->checks.count < state->prior_check_count)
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
    return wait_for_start(turn, textf("Waiting for checks to start on %s.", head),
                          textf("The repository has CI, but no check ever started on %s.", head));
}

bool has_actions_job(const Facts *facts) {
    EACH (check, facts->checks)
        if (check->run != 0)
            return true;
    return false;
}

/* Other apps report even on a push that starts no workflow, such as one with a workflow's token. */
static bool wait_for_actions(Turn *turn) {
    const Facts *facts = turn->facts;
    Text head = short_sha(facts->head);

    return turn->state->history.had_jobs && !facts->draft && !has_actions_job(facts) &&
           wait_for_start(turn, textf("Waiting for GitHub Actions to start on %s.", head),
                          textf("GitHub Actions ran on an earlier commit, but never started on "
                                "%s. If that is right, say so in an instruction.",
                                head));
}

bool wait_for_checks(Turn *turn) {
    return wait_for_running(turn) || wait_for_latecomers(turn) || wait_for_required(turn) ||
           wait_for_any(turn) || wait_for_proof(turn) || wait_for_actions(turn);
}
