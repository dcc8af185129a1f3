/* Would GitHub Actions start this workflow for this pull request, and which jobs test the code? */
#ifndef SHIP_WORKFLOWS_WORKFLOW_H
#define SHIP_WORKFLOWS_WORKFLOW_H

#include "policy/values.h"
#include "workflows/police.h"

#define LIKELIHOODS(X)                                                                             \
    X(STARTS_NEVER, "never") X(STARTS_PERHAPS, "perhaps") X(STARTS_SURELY, "surely")
NAMED_ENUM(Likelihood, likelihood_names, LIKELIHOODS);

typedef struct Change {
    Text branch, base_branch;
    Texts files; /* the changed paths, in GitHub's order */
} Change;

typedef struct WorkflowJob {
    Text pattern;      /* for job_is_named; it reads well, as "test (*)" */
    bool tests;        /* it builds, lints or tests the pull request's code */
    bool may_skip;     /* a condition, its own or that of a job it needs, can rightly skip it */
    bool skips_drafts; /* such a condition mentions drafts */
} WorkflowJob;

typedef struct WorkflowReading {
    bool understood; /* if not, it has no jobs and perhaps starts */
    Text name;       /* blank if it has none: GitHub then shows its path */
    Likelihood on_pull_request, on_push;
    MANY(WorkflowJob) jobs; /* the first whose pattern fits a check is the most specific */
} WorkflowReading;

WorkflowReading workflow_read(Text yaml, const Change *change);
bool job_is_named(Text pattern, Text check_name);

#endif
