/* All that a session remembers. store/shapes.c lists the same fields, to store them. */
#ifndef SHIP_POLICY_STATE_H
#define SHIP_POLICY_STATE_H

#include "policy/evidence.h"
#include "policy/status.h"

#define ROLES(X)                                                                                   \
    X(ROLE_NONE, "")                                                                               \
    X(ROLE_PLANNER, "planner")                                                                     \
    X(ROLE_BUILDER, "builder")                                                                     \
    X(ROLE_REVIEWER, "reviewer")                                                                   \
    X(ROLE_QA, "qa")
NAMED_ENUM(Role, role_names, ROLES);

#define TASKS(X)                                                                                   \
    X(TASK_NONE, "")                                                                               \
    X(TASK_PLAN, "plan")                                                                           \
    X(TASK_BUILD, "build")                                                                         \
    X(TASK_FIX, "fix")                                                                             \
    X(TASK_RESOLVE, "resolve")                                                                     \
    X(TASK_FEEDBACK, "feedback")                                                                   \
    X(TASK_INSTRUCTION, "instruction")                                                             \
    X(TASK_REVIEW, "review")                                                                       \
    X(TASK_QA, "qa")
NAMED_ENUM(Task, task_names, TASKS);

#define STAGES(X)                                                                                  \
    X(STAGE_CI, "ci")                                                                              \
    X(STAGE_PLAN, "plan")                                                                          \
    X(STAGE_BUILD, "build")                                                                        \
    X(STAGE_REVIEW, "review")                                                                      \
    X(STAGE_QA, "qa")                                                                              \
    X(STAGE_ACCEPT, "accept")
NAMED_ENUM(Stage, stage_names, STAGES);

#define ACTION_KINDS(X)                                                                            \
    X(ACTION_PROBE, "probe")                                                                       \
    X(ACTION_INSPECT, "inspect")                                                                   \
    X(ACTION_AGENT, "agent")                                                                       \
    X(ACTION_MERGE_BASE, "merge_base")                                                             \
    X(ACTION_PUSH, "push")                                                                         \
    X(ACTION_RERUN, "rerun")                                                                       \
    X(ACTION_REPLY, "reply")                                                                       \
    X(ACTION_REQUEST_REVIEW, "request_review")                                                     \
    X(ACTION_MARK_READY, "mark_ready")                                                             \
    X(ACTION_OPEN_PR, "open_pr")                                                                   \
    X(ACTION_DISPATCH, "dispatch")                                                                 \
    X(ACTION_MERGE, "merge")                                                                       \
    X(ACTION_DEQUEUE, "dequeue")
NAMED_ENUM(ActionKind, action_names, ACTION_KINDS);

#define MERGE_PURPOSES(X)                                                                          \
    X(MERGE_TO_RESOLVE, "resolve")                                                                 \
    X(MERGE_TO_RETEST, "retest")                                                                   \
    X(MERGE_TO_UPDATE, "update")
NAMED_ENUM(MergePurpose, purpose_names, MERGE_PURPOSES);

Role task_role(Task task);

/* A failure that was given to an agent, or seen on this head. */
typedef struct Failure {
    Text check, signature;
    int64_t job;
    bool specific;
} Failure;

typedef MANY(Failure) Failures;

typedef struct Answer {
    Text thread;
    int64_t through; /* the last remark that it answers */
    bool is_review, fixed;
    bool overtaken; /* someone has written since, so the thread stays open */
} Answer;

typedef MANY(Answer) Answers;

/* The session's next action. It changes nothing until its report comes, so it can be dropped. */
typedef struct Order {
    ActionKind kind;
    Text head;
    int needs;             /* inspect */
    Text ci_key, base_key; /* inspect */
    Texts logins;          /* inspect, request_review */
    Task task;             /* agent, as are the next six */
    Money budget;
    Failures failures;
    Answers answers;
    bool bots_only;
    int instructions;       /* how many it was given; 0 if none was for it */
    int instructions_known; /* how many there were at its launch, for any role */
    MergePurpose purpose;   /* merge_base */
    Text base;              /* merge_base, agent, inspect */
    int64_t run;            /* rerun */
    int attempt;            /* rerun */
    int run_count;          /* mark_ready */
} Order;

/* A commit that is recorded but not yet on the branch, and what its landing will settle. */
typedef struct Pending {
    Text commit;
    Task task; /* none for a merge of the base */
    MergePurpose purpose;
    int instructions;
} Pending;

typedef struct Attempts {
    Text signature, check;
    int count;
    Millis at;
} Attempts;

/* An agent found nothing to do about this failure. */
typedef struct Silence {
    Text check, signature, explanation;
    bool outside;
    Millis until;
} Silence;

typedef struct Rerun {
    int64_t run;
    int attempt;
    Millis at;
    bool refused;
} Rerun;

typedef struct Conversation {
    Text thread;
    int64_t answered;
    int replies; /* since the last instruction */
} Conversation;

typedef struct Streak {
    Text failure;
    int count;
} Streak;

/* What the guards count. An instruction clears it. */
typedef struct History {
    MANY(Attempts) ledger;
    MANY(Silence) silences;
    Texts unproven; /* checks that failed and must run again, until they pass */
    bool had_jobs;  /* GitHub Actions has run a job on one of the session's heads */
    Streak ci, review, qa;
    int retries, agent_failures, bot_rounds;
    Text agent_failure; /* why the last run failed, while agent_failures is above 0 */
    Text refusal;       /* why the last diff was refused */
    int refusals;
} History;

/* What holds for one head commit. Any push clears it. */
typedef struct OnHead {
    Millis since;
    int check_count; /* 0 while more may be coming */
    Failures failed;
    MANY(Rerun) reruns;
    Texts broken_on_base; /* signatures */
    Text merged_base;     /* a base that the head is known to hold */
    Text conflicting_base;
    Texts conflicts;
    bool review_asked, reviewed, qa_passed, queued;
    Role rejected_by;
    Millis undrafted_at, dispatched_at, dispatch_tried_at, merge_sent_at;
    bool draft; /* at the last look */
    int runs_as_draft;
    Text waiting_on;
    Millis waiting_since;
    Texts notes;
} OnHead;

typedef struct Mission {
    bool planned, built;
    Text ticket_digest;
    int unreleased; /* a bit per role that has finished since its checkpoint was last passed */
    Role released;  /* its parked dispatch has yet to go ahead */
} Mission;

typedef struct State {
    Status status;
    Reason reason;
    Text detail, blocker;
    Millis deadline;
    Money spent;
    int pr;
    bool is_mission;

    Stage stage;
    Order order;
    Millis adopts_until; /* if not 0, the next head seen is accepted if it was pushed by then */
    bool configured;
    bool restarted; /* it holds an earlier session's results, not yet checked against the facts */
    bool had_checks;
    bool was_undrafted; /* this session has seen it open for review */
    int prior_check_count;
    Text head, branch, base_branch;
    Text prior_head; /* the head before ship's own push, which GitHub may still show */
    OnHead on_head;
    Evidence evidence;
    Pending pending;
    Answers unsent;
    MANY(Conversation) conversations;
    History history;
    Mission mission;

    int rounds, rounds_forgiven, updates_in_a_row, review_requests;
    bool retested_on_base;
    bool looking; /* other sessions wait for this one's agent */
    bool granted; /* one run past the spend ceiling */
    Money last_cost;
    Texts refused_hosts;

    int instructions_given, instructions_done;
    Role instructed_role;
    Role held_role;
    Millis held_at;

    ActionKind faltering;
    int setbacks, errors, losses;
    int second_looks;
} State;

static inline bool instruction_waits(const State *state) {
    return state->instructions_given > state->instructions_done;
}

#endif
