#include "policy/status.h"

#define AS_CODE(constant, code, help, next_step) code,
#define AS_NEEDS_PERSON(constant, code, help, next_step) (help) != NEEDS_NOBODY,
#define AS_NEXT_STEP(constant, code, help, next_step) next_step,

const char *const reason_codes[] = {REASONS(AS_CODE) NULL};
const bool reason_needs_person[] = {REASONS(AS_NEEDS_PERSON)};
const char *const reason_next_steps[] = {REASONS(AS_NEXT_STEP)};

#define HAND_OVER(reason, blocker, cause)                                                          \
    { STATUS_ACTIVE, reason, STATUS_HUMAN_TOOK_OVER, blocker, cause }

/* The state machine. A status changes in no other way. */
const Transition transitions[] = {
    {STATUS_ACTIVE, REASON_PAUSED, STATUS_PAUSED, NULL, "stop"},
    {STATUS_ACTIVE, REASON_CHECKPOINT, STATUS_PAUSED, NULL, "checkpoint"},
    {STATUS_ACTIVE, REASON_SPEND_CEILING, STATUS_PAUSED, NULL, "spend ceiling"},
    {STATUS_ACTIVE, REASON_DIFF_HELD, STATUS_PAUSED, NULL, "a diff to approve"},
    {STATUS_PAUSED, REASON_WORKING, STATUS_ACTIVE, NULL, "resume"},

    {STATUS_ACTIVE, REASON_READY, STATUS_READY, NULL, "proven ready"},
    {STATUS_ACTIVE, REASON_DONE, STATUS_DONE, NULL, "an errand is done, or no repair is needed"},
    {STATUS_ACTIVE, REASON_AUTO_MERGED, STATUS_AUTO_MERGED, NULL, "ship merged it"},
    {STATUS_PAUSED, REASON_AUTO_MERGED, STATUS_AUTO_MERGED, NULL, "ship merged it"},
    {STATUS_ACTIVE, REASON_MERGED, STATUS_MERGED_EXTERNALLY, NULL, "merged"},
    {STATUS_PAUSED, REASON_MERGED, STATUS_MERGED_EXTERNALLY, NULL, "merged"},
    {STATUS_ACTIVE, REASON_CLOSED, STATUS_PR_CLOSED, NULL, "closed"},
    {STATUS_PAUSED, REASON_CLOSED, STATUS_PR_CLOSED, NULL, "closed"},
    {STATUS_ACTIVE, REASON_ABORTED, STATUS_ABORTED, "stopped-by-user", "abort"},
    {STATUS_PAUSED, REASON_ABORTED, STATUS_ABORTED, "stopped-by-user", "abort"},
    {STATUS_ACTIVE, REASON_DEADLINE, STATUS_DEADLINE_EXCEEDED, NULL, "deadline"},
    {STATUS_PAUSED, REASON_DEADLINE, STATUS_DEADLINE_EXCEEDED, "stopped-by-user", "deadline"},

    HAND_OVER(REASON_PERSON_PUSHED, "manual-push-detected", "a person pushed"),
    HAND_OVER(REASON_ITERATION_CAP, "iteration-cap", "too many rounds"),
    HAND_OVER(REASON_FLAKE_CAP, "flake-cap", "the same failure again"),
    HAND_OVER(REASON_CONFLICT, "merge-conflict-needs-human", "conflicts remain"),
    HAND_OVER(REASON_PERMISSION, "permission-denied", "GitHub refused"),
    HAND_OVER(REASON_DESIGN, "design-discussion-needed", "a person must choose"),
    HAND_OVER(REASON_ERROR, "unrecoverable-error", "error"),
    {STATUS_PAUSED, REASON_ERROR, STATUS_HUMAN_TOOK_OVER, "unrecoverable-error", "error"},
};

const int transition_count = sizeof(transitions) / sizeof(transitions[0]);

const Transition *transition_for(Status from, Reason reason) {
    for (int i = 0; i < transition_count; i++)
        if (transitions[i].from == from && transitions[i].reason == reason)
            return &transitions[i];
    return NULL;
}
