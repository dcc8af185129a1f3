#include "policy/state.h"

Role task_role(Task task) {
    switch (task) {
    case TASK_NONE:
        break;
    case TASK_PLAN:
        return ROLE_PLANNER;
    case TASK_BUILD:
    case TASK_FIX:
    case TASK_RESOLVE:
    case TASK_FEEDBACK:
    case TASK_INSTRUCTION:
        return ROLE_BUILDER;
    case TASK_REVIEW:
        return ROLE_REVIEWER;
    case TASK_QA:
        return ROLE_QA;
    case TASK_ANSWER:
        return ROLE_ADVISER;
    }
    return ROLE_NONE;
}
