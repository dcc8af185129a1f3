/* Did CI test the code? Judges a workflow run from GitHub's REST replies. */
#ifndef SHIP_FACTS_JUDGE_H
#define SHIP_FACTS_JUDGE_H

#include "facts/json.h"
#include "policy/judgement.h"

typedef struct RunJudgement {
    Judgement run;
    /* One per job, in order. A summary job has the cause of the jobs that it relays. */
    Judgement *jobs;
    /* Likewise: true for a summary job, whose own log says nothing about the code. */
    bool *relays;
} RunJudgement;

/* `jobs` is an array, or absent if unreadable; `annotations` holds arrays by job id. */
RunJudgement judge_run(Json run, Json jobs, Json annotations);

/* Of a REST run, job or check run. */
bool concluded_well(Json subject);

#endif
