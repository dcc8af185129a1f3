/* What a CI run or job says about the code. */
#ifndef SHIP_POLICY_JUDGEMENT_H
#define SHIP_POLICY_JUDGEMENT_H

#include "policy/values.h"

#define JUDGEMENTS(X)                                                                              \
    X(JUDGED_PENDING, "pending")                                                                   \
    X(JUDGED_PASSED, "passed")                                                                     \
    X(JUDGED_FAILED, "failed")                                                                     \
    X(JUDGED_UNTESTED, "untested")                                                                 \
    X(JUDGED_TIMED_OUT, "timed_out")                                                               \
    X(JUDGED_BILLING, "billing")                                                                   \
    X(JUDGED_SUPERSEDED, "superseded")                                                             \
    X(JUDGED_NEEDS_APPROVAL, "needs_approval")                                                     \
    X(JUDGED_BAD_WORKFLOW, "bad_workflow")                                                         \
    X(JUDGED_GHOST, "ghost")
NAMED_ENUM(Judgement, judgement_names, JUDGEMENTS);

#endif
