/* What one check is: required, ignored, a test of the code or only a formality. */
#include "policy/proof.h"

/* Where the App is unknown the name decides, and GitHub blocks the merge if that is wrong. */
bool check_satisfies(const Check *check, const Requirement *requirement) {
    return same(check->name, requirement->name) &&
           (requirement->app == 0 || check->app <= 0 || check->app == requirement->app);
}

bool check_is_required(const Facts *facts, const Check *check) {
    EACH (requirement, facts->required)
        if (check_satisfies(check, requirement))
            return true;
    return false;
}

bool check_is_ignored(const Turn *turn, const Check *check) {
    return texts_match(turn->limits->ignored_checks, check->name) &&
           !check_is_required(turn->facts, check);
}

/* Names such as "build" recur, and one workflow's job does not stand in for another's. */
bool is_same_job(const Check *one, const Check *other) {
    return same(one->name, other->name) && same(one->origin.workflow, other->origin.workflow);
}

const Workflow *workflow_in(const State *state, Text file) {
    EACH (workflow, state->evidence.survey.workflows)
        if (same(workflow->file, file))
            return workflow;
    return NULL;
}

const WorkflowJob *job_of(const State *state, const Check *check) {
    const Workflow *workflow = workflow_in(state, check->origin.workflow);

    if (workflow != NULL)
        EACH (job, workflow->jobs)
            if (job_is_named(job->pattern, check->name))
                return job;
    return NULL;
}

/* A job's own steps are the best witness, then its workflow's, and only then its name. */
bool check_tests(const State *state, const Check *check) {
    const Workflow *workflow = workflow_in(state, check->origin.workflow);
    const WorkflowJob *job = job_of(state, check);

    if (job != NULL)
        return job->tests;
    /* This event checks out the base, unless the workflow is one that asks for the head. */
    if (check->origin.trigger == TRIGGER_TARGET &&
        (workflow == NULL || workflow->starts == STARTS_NEVER))
        return false;
    return !check->polices && (workflow == NULL || workflow->tests);
}

Texts vouchers(const Turn *turn) {
    Texts names = {0};

    EACH (check, turn->facts->checks)
        if (check->colour == COLOUR_GREEN && check_tests(turn->state, check))
            texts_add(&names, check->name);
    return names;
}
