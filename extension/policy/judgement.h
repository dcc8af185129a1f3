/* What a CI run or job says about the code. */
#ifndef SHIP_POLICY_JUDGEMENT_H
#define SHIP_POLICY_JUDGEMENT_H

typedef enum Judgement {
    JUDGED_PENDING,
    JUDGED_PASSED,
    JUDGED_FAILED,
    JUDGED_UNTESTED,
    JUDGED_TIMED_OUT,
    JUDGED_BILLING,
    JUDGED_SUPERSEDED,
    JUDGED_NEEDS_APPROVAL,
    JUDGED_BAD_WORKFLOW,
    JUDGED_GHOST
} Judgement;

/* As ship_judge_run spells them; ends with NULL. */
extern const char *const judgement_names[];

#endif
