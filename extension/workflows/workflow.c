#include "workflows/workflow.h"

#include "text/span.h"
#include "workflows/job_name.h"
#include "workflows/job_work.h"
#include "workflows/triggers.h"

#define MAX_JOBS 500
#define MAX_COMMANDS 5000

typedef struct Need {
    int job, needed;
} Need;

/* Tests of the run's status alone skip a job only after something else has gone wrong. */
static bool can_skip(Span condition) {
    bool on_failure = false;
    bool otherwise = false;
    while ((condition = span_trim_start(condition)).length > 0) {
        if (span_take_any(&condition, WORDS("failure()", "cancelled()")))
            on_failure = true;
        else if (span_take_any(&condition, WORDS("always()", "success()", "true", "!cancelled()",
                                                 "! cancelled()", "!failure()", "! failure()",
                                                 "!(cancelled())")))
            otherwise = true;
        else if (!span_take_any(&condition, WORDS("${{", "}}", "(", ")", "&&", "||")))
            return true;
    }
    return on_failure && !otherwise;
}

static WorkflowJob read_job(const Node *job, bool tests) {
    Span condition = span_of(node_text(job, "if"));
    return (WorkflowJob){.pattern = job_pattern(job),
                         .tests = tests,
                         .may_skip = can_skip(condition) || node_at(job, "uses") != NULL,
                         .skips_drafts = span_has(condition, "draft")};
}

static void inherit_conditions(WorkflowReading *reading, const Node *jobs) {
    MANY(Need) needs = {0};
    for (int i = 0; i < reading->jobs.count; i++) {
        Texts names = node_texts(node_at(&jobs->children.items[i], "needs"));
        EACH (name, names) {
            const Node *needed = node_at(jobs, *name);
            if (needed)
                *APPEND(needs) = (Need){i, (int)(needed - jobs->children.items)};
        }
    }
    for (bool spread = true; spread;) {
        spread = false;
        EACH (need, needs) {
            WorkflowJob *job = &reading->jobs.items[need->job];
            const WorkflowJob *needed = &reading->jobs.items[need->needed];
            spread |= needed->may_skip > job->may_skip || needed->skips_drafts > job->skips_drafts;
            job->may_skip |= needed->may_skip;
            job->skips_drafts |= needed->skips_drafts;
        }
    }
}

/* Stable, so that equal jobs keep the file's order on every machine. */
static void put_specific_first(WorkflowReading *reading) {
    WorkflowJob *jobs = reading->jobs.items;
    int ranks[MAX_JOBS];
    for (int i = 0; i < reading->jobs.count; i++) {
        WorkflowJob job = jobs[i];
        int rank = pattern_specificity(job.pattern);
        int at = i;
        for (; at > 0 && ranks[at - 1] < rank; at--) {
            jobs[at] = jobs[at - 1];
            ranks[at] = ranks[at - 1];
        }
        jobs[at] = job;
        ranks[at] = rank;
    }
}

WorkflowReading workflow_read(Text yaml, const Change *change) {
    const Node *root = node_load(yaml);
    const Node *on = node_at(root, "on");
    const Node *jobs = node_at(root, "jobs");
    if (!on || !jobs || jobs->children.count == 0 || jobs->children.count > MAX_JOBS)
        return (WorkflowReading){.on_pull_request = STARTS_PERHAPS, .on_push = STARTS_PERHAPS};

    WorkflowReading reading = {.understood = true,
                               .name = node_text(root, "name"),
                               .on_pull_request =
                                   starts_on_pull_request(on, "pull_request", change),
                               .on_push = starts_on_push(on, change)};
    /* That event checks out the base, unless a job asks for the head. */
    Likelihood on_target = starts_on_pull_request(on, "pull_request_target", change);
    bool runs_on_base = on_target != STARTS_NEVER && reading.on_pull_request == STARTS_NEVER &&
                        reading.on_push == STARTS_NEVER;
    int commands_left = MAX_COMMANDS;
    EACH (job, jobs->children) {
        bool asks_for_head = job_asks_for_head(job);
        bool tests = (asks_for_head || !runs_on_base) && job_tests(job, root, &commands_left);
        *APPEND(reading.jobs) = read_job(job, tests);
        if (asks_for_head && on_target > reading.on_pull_request)
            reading.on_pull_request = on_target;
    }
    inherit_conditions(&reading, jobs);
    put_specific_first(&reading);
    return reading;
}
