/* What can happen to a session. */
#ifndef SHIP_POLICY_EVENT_H
#define SHIP_POLICY_EVENT_H

#include "policy/state.h"

typedef enum EventKind {
    EVENT_START,
    EVENT_STOP,
    EVENT_RESUME,
    EVENT_ABORT,
    EVENT_INSTRUCT,
    EVENT_OVERRIDE,
    EVENT_DEADLINE,
    EVENT_FACTS,
    EVENT_EVIDENCE,
    EVENT_AGENT_RUN,
    EVENT_DONE,       /* any other action's result */
    EVENT_FAULT,      /* the action failed, or may not start */
    EVENT_LOST,       /* its lease ran out */
    EVENT_INTERRUPTED /* its lease was revoked */
} EventKind;

typedef enum Ending {
    ENDED_FAILED,
    ENDED_DONE,
    ENDED_TIMEOUT,
    ENDED_BUDGET,
    ENDED_QUOTA,
    ENDED_LOGIN,
    ENDED_CANCELLED,
    ENDED_SETUP_FAILED,
    ENDED_UNAVAILABLE
} Ending;

/* The roles' own words, reduced to what the machine needs. */
typedef enum Opinion {
    OPINION_FORWARD, /* planned, changed, approve, pass */
    OPINION_NO_CHANGE,
    OPINION_REJECT,
    OPINION_NEEDS_DECISION
} Opinion;

typedef struct Usage {
    bool priced, counted; /* whether cost and tokens are known */
    Money cost;
    int64_t tokens;
} Usage;

typedef struct AgentRun {
    Ending ending;
    Text message;
    Millis retry_after;
    Usage usage;
    Opinion opinion;
    Text summary;
    Text findings_digest;
    bool outside_pr;
    Texts fixed_threads;
    Text commit;
    Text weakening; /* how the diff weakens the checks, unasked */
    Texts unresolved, refused_hosts;
} AgentRun;

typedef struct Done {
    Text commit;     /* merge_base */
    Texts conflicts; /* merge_base */
    bool pushed;
    int pr; /* open_pr */
    bool merged, queued;
} Done;

typedef enum FaultKind {
    FAULT_OTHER,
    FAULT_RELEASED,
    FAULT_RATE_LIMIT,
    FAULT_OUTAGE,
    FAULT_LOGIN,
    FAULT_PERMISSION,
    FAULT_NOT_FOUND,
    FAULT_REJECTED,
    FAULT_GATE /* the fleet is waiting, for gate_reason */
} FaultKind;

typedef struct Fault {
    FaultKind kind;
    Reason gate_reason;
    Millis wait;
    Text detail;
    bool wait_is_guess; /* GitHub named no time */
} Fault;

typedef struct Event {
    EventKind kind;
    Text actor;
    Millis issued_at;
    bool overtaken; /* GitHub announced a change while the probe ran */
    Facts facts;
    Evidence evidence;
    AgentRun run;
    Done done;
    Fault fault;
} Event;

#endif
