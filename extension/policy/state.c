#include "policy/state.h"

const char *const role_names[] = {"", "planner", "builder", "reviewer", "qa", NULL};
const char *const task_names[] = {"",         "plan",        "build",  "fix", "resolve",
                                  "feedback", "instruction", "review", "qa",  NULL};
const char *const stage_names[] = {"ci", "plan", "build", "review", "qa", "accept", NULL};
const char *const action_names[] = {
    "probe",          "inspect",    "agent",   "merge_base", "push",  "rerun",   "reply",
    "request_review", "mark_ready", "open_pr", "dispatch",   "merge", "dequeue", NULL};

Role task_role(Task task) {
    switch (task) {
    case TASK_NONE:
        return ROLE_NONE;
    case TASK_PLAN:
        return ROLE_PLANNER;
    case TASK_REVIEW:
        return ROLE_REVIEWER;
    case TASK_QA:
        return ROLE_QA;
    default:
        return ROLE_BUILDER;
    }
}
