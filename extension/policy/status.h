/* A session's statuses, the reasons it can give for one, and the legal moves between them. */
#ifndef SHIP_POLICY_STATUS_H
#define SHIP_POLICY_STATUS_H

#include "policy/values.h"

#define STATUSES(X)                                                                                \
    X(STATUS_ACTIVE, "active")                                                                     \
    X(STATUS_PAUSED, "paused")                                                                     \
    X(STATUS_READY, "ready_awaiting_human_merge")                                                  \
    X(STATUS_MERGED_EXTERNALLY, "merged_externally")                                               \
    X(STATUS_PR_CLOSED, "pr_closed")                                                               \
    X(STATUS_HUMAN_TOOK_OVER, "human_took_over")                                                   \
    X(STATUS_DEADLINE_EXCEEDED, "deadline_exceeded")                                               \
    X(STATUS_ABORTED, "aborted_by_user")                                                           \
    X(STATUS_AUTO_MERGED, "auto_merged")                                                           \
    X(STATUS_DONE, "done")
NAMED_ENUM(Status, status_names, STATUSES);

/* Each reason: its constant, its code, whose help it needs, and what to do. */
#include "policy/reasons.h"

#define AS_CONSTANT(constant, code, help, next_step) REASON_##constant,
typedef enum Reason {
    REASONS(AS_CONSTANT) REASON_COUNT
} Reason;
#undef AS_CONSTANT

extern const char *const reason_codes[];
extern const bool reason_needs_person[];
extern const char *const reason_next_steps[];

typedef struct Transition {
    Status from;
    Reason reason;
    Status to;
    const char *blocker;
    const char *cause;
} Transition;

extern const Transition transitions[];
extern const int transition_count;

/* NULL if the move is not legal. */
const Transition *transition_for(Status from, Reason reason);

static inline bool status_is_live(Status status) {
    return status == STATUS_ACTIVE || status == STATUS_PAUSED;
}

static inline bool status_is_merged(Status status) {
    return status == STATUS_MERGED_EXTERNALLY || status == STATUS_AUTO_MERGED;
}

/* Nothing is amiss: the session is on its way. */
static inline bool reason_is_ordinary(Reason reason) {
    return reason <= REASON_WAITING;
}

#endif
