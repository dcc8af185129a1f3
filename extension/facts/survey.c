/* What CI and which review bots a repository has, from its workflows and its other pull requests.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "facts/inspection.h"
#include "facts/probe.h"

#define MOST_SAMPLES 10
/* A check that none of the newest pull requests got has been retired. */
#define NEWEST_SAMPLES 3
#define HEAD_CHECKS "commit.statusCheckRollup.contexts.nodes"

typedef struct Surveyor {
    Json survey;
    Change change;
    Survey found;
} Surveyor;

static Json file_called(Json files, Text name) {
    JSON_EACH (file, files)
        if (json_equals(file, "name", name))
            return file;
    return NULL;
}

static WorkflowReading read_version(Json file, const Change *change) {
    CHECK_FOR_INTERRUPTS();
    return json_absent(file) ? (WorkflowReading){.understood = true}
                             : workflow_read(json_text(file, "text"), change);
}

static bool is_disabled(Json states, Text path) {
    JSON_EACH (state, states)
        if (json_equals(state, "path", path))
            return !json_equals(state, "state", "active");
    return false;
}

/*
 * A push uses the head's version of the file, and a pull request the merge's. If only the base's
 * version would start, it may be newer than the push.
 */
static void add_workflow(Surveyor *surveyor, Text file) {
    Text path = psprintf(WORKFLOWS_FOLDER "%s", file);
    WorkflowReading head = read_version(
        file_called(json_get(surveyor->survey, "head_workflows"), file), &surveyor->change);
    WorkflowReading merged =
        texts_have(surveyor->change.files, path)
            ? head
            : read_version(file_called(json_get(surveyor->survey, "base_workflows"), file),
                           &surveyor->change);
    Likelihood on_merge =
        least(merged.on_pull_request, greatest(head.on_pull_request, STARTS_PERHAPS));
    const WorkflowReading *used =
        on_merge != STARTS_NEVER || (head.understood && head.jobs.count == 0) ? &merged : &head;
    Workflow workflow = {.file = file,
                         .name = used->name,
                         .starts = greatest(on_merge, head.on_push),
                         .needs_merge_run = on_merge == STARTS_SURELY,
                         .is_disabled = is_disabled(json_get(surveyor->survey, "states"), path),
                         .understood = used->understood,
                         .tests = !used->understood};

    if (workflow.is_disabled)
        workflow.starts = STARTS_NEVER;
    EACH (job, used->jobs) {
        workflow.tests |= job->tests;
        if (workflow.starts != STARTS_NEVER)
            *APPEND(workflow.jobs) = *job;
    }
    *APPEND(surveyor->found.workflows) = workflow;
}

static void read_workflows(Surveyor *surveyor) {
    static const char *const lists[] = {"head_workflows", "base_workflows"};
    Texts files = {0};

    for (size_t i = 0; i < lengthof(lists); i++)
        JSON_EACH (file, json_get(surveyor->survey, lists[i])) {
            Text name = json_text(file, "name");
            Text ending = strrchr(name, '.');

            if (same(ending, ".yml") || same(ending, ".yaml"))
                texts_add(&files, name);
        }
    EACH (file, files)
        add_workflow(surveyor, *file);
}

static Texts other_systems_tests(Json checks) {
    Texts names = {0};

    JSON_EACH (check, checks) {
        Text app = json_text(check, "checkSuite.app.slug");
        Text name =
            json_text(check, json_equals(check, "__typename", "CheckRun") ? "name" : "context");

        if (json_absent(json_get(check, "checkSuite.workflowRun")) &&
            !same(app, "github-actions") && !check_only_polices(name, app))
            texts_add(&names, name);
    }
    return names;
}

typedef MANY(Texts) Samples;

/* Newest first. One with no check at all is too new, or in conflict. A blank base is any. */
static Samples sample_pull_requests(Json recent, int own, Text base) {
    Samples samples = {0};

    for (int i = json_count(recent) - 1; i >= 0 && samples.count < MOST_SAMPLES; i--) {
        Json pr = json_item(recent, i);
        Json checks = json_get(json_item(json_get(pr, "commits.nodes"), 0), HEAD_CHECKS);

        if (json_integer(pr, "number") != own && !json_flag(pr, "isDraft") &&
            json_count(checks) > 0 && (blank(base) || json_equals(pr, "baseRefName", base)))
            *APPEND(samples) = other_systems_tests(checks);
    }
    return samples;
}

/* Usual is three in four, which leaves out a check that runs only for part of the tree. */
static void read_usual_checks(Samples samples, Survey *found) {
    for (int i = 0; i < samples.count; i++)
        EACH (name, samples.items[i]) {
            int count = 0;

            EACH (sample, samples)
                count += texts_have(*sample, *name);
            if (i < NEWEST_SAMPLES && count * 4 >= samples.count * 3)
                texts_add(&found->usual, *name);
            found->has_other_ci |= i < NEWEST_SAMPLES;
        }
}

static void read_earlier_heads(Json commits, Text head, Survey *found) {
    Texts newest = {0};

    JSON_EACH (node, commits) {
        Texts names = other_systems_tests(json_get(node, HEAD_CHECKS));

        if (names.count > 0 && !json_equals(node, "commit.oid", head))
            newest = names;
    }
    EACH (name, newest)
        texts_add(&found->usual, *name);
}

static void read_active_bots(Json pr, Survey *found) {
    static const char *const lists[] = {"reviews.nodes", "comments.nodes"};

    for (size_t i = 0; i < lengthof(lists); i++)
        JSON_EACH (said, json_get(pr, lists[i]))
            if (json_equals(said, "author.__typename", "Bot"))
                texts_add(&found->active_bots, json_text(said, "author.login"));
    JSON_EACH (thumb, json_get(pr, "reactions.nodes")) {
        Text login = json_text(thumb, "user.login");

        if (!same(login, without_bot_suffix(login)))
            texts_add(&found->active_bots, without_bot_suffix(login));
    }
}

static bool has_ci_file(Json root) {
    static const char *const ci_files[] = {
        ".circleci",   ".buildkite",  ".travis.yml",   "Jenkinsfile",   "azure-pipelines.yml",
        ".drone.yml",  ".cirrus.yml", "appveyor.yml",  ".appveyor.yml", "cloudbuild.yaml",
        ".woodpecker", ".semaphore",  "buildspec.yml", ".teamcity",     ".woodpecker.yml"};

    JSON_EACH (name, root)
        for (size_t i = 0; i < lengthof(ci_files); i++)
            if (json_equals(name, "", ci_files[i]))
                return true;
    return false;
}

Survey read_survey(Json survey, const State *state, Texts changed_files) {
    Surveyor surveyor = {survey, {state->branch, state->base_branch, changed_files}, {0}};
    Survey *found = &surveyor.found;
    Json recent = json_get(survey, "recent");
    Samples samples = sample_pull_requests(recent, state->pr, state->base_branch);

    if (samples.count == 0)
        samples = sample_pull_requests(recent, state->pr, NULL);
    read_workflows(&surveyor);
    read_usual_checks(samples, found);
    read_earlier_heads(json_get(survey, "earlier"), state->head, found);
    JSON_EACH (pr, recent) {
        read_active_bots(pr, found);
        found->samples += json_integer(pr, "number") != state->pr;
    }
    /* In doubt there is CI. A file is a leftover if the pull requests get only Actions. */
    found->has_other_ci |= !json_is_object(survey) ||
                           other_systems_tests(json_get(survey, "base_checks")).count > 0 ||
                           (has_ci_file(json_get(survey, "root")) &&
                            (samples.count == 0 || found->workflows.count == 0));
    return *found;
}
