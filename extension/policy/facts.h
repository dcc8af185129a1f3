/* What a probe saw, in ship's own terms. */
#ifndef SHIP_POLICY_FACTS_H
#define SHIP_POLICY_FACTS_H

#include "policy/values.h"

/* In each enum the zero value is the one that proves nothing. */

#define COLOURS(X)                                                                                 \
    X(COLOUR_PENDING, "pending")                                                                   \
    X(COLOUR_GREEN, "green")                                                                       \
    X(COLOUR_SKIPPED, "skipped")                                                                   \
    X(COLOUR_RED, "red")
NAMED_ENUM(Colour, colour_names, COLOURS);

#define OPENNESSES(X)                                                                              \
    X(PR_UNKNOWN, "unknown")                                                                       \
    X(PR_OPEN, "open")                                                                             \
    X(PR_CLOSED, "closed")                                                                         \
    X(PR_MERGED, "merged")
NAMED_ENUM(Openness, openness_names, OPENNESSES);

#define MERGE_STATES(X)                                                                            \
    X(MERGE_UNKNOWN, "unknown")                                                                    \
    X(MERGE_CLEAN, "clean")                                                                        \
    X(MERGE_UNSTABLE, "unstable")                                                                  \
    X(MERGE_BEHIND, "behind")                                                                      \
    X(MERGE_BLOCKED, "blocked")                                                                    \
    X(MERGE_CONFLICTING, "conflicting")
NAMED_ENUM(MergeState, merge_state_names, MERGE_STATES);

#define MEMORY_KINDS(X)                                                                            \
    X(MEMORY_LOOKING, "looking")                                                                   \
    X(MEMORY_LOOKED, "looked")                                                                     \
    X(MEMORY_FLAKE, "flake")                                                                       \
    X(MEMORY_OUTSIDE, "outside")
NAMED_ENUM(MemoryKind, memory_names, MEMORY_KINDS);

/* The newest attempt of a check run or commit status. */
typedef struct Check {
    Text name;
    int64_t id; /* 0 for a commit status */
    int64_t run;
    int64_t app; /* 0 for a status. Hidden Apps are told apart by their suites' ids, negated. */
    Colour colour;
} Check;

/* The newest run of a workflow, unless it passed. */
typedef struct Run {
    Text name;
    int64_t id; /* GitHub gives none for some runs that never started */
    int64_t suite;
    Colour colour;
} Run;

typedef struct Requirement {
    Text name;
    int64_t app; /* 0: any */
} Requirement;

typedef struct PushRules {
    bool signatures;
    bool linear_history;
} PushRules;

typedef struct Remark {
    int64_t id;
    Text author;
    bool by_bot;
} Remark;

/* An unresolved review thread, or the body of a review that asks for changes. */
typedef struct Thread {
    Text id;
    bool is_review;
    MANY(Remark) unanswered; /* after the last remark that a reply of ship's names */
} Thread;

/* What another session in this repository learnt about a failure. */
typedef struct Memory {
    MemoryKind kind;
    Text signature;
    Text check;
} Memory;

typedef struct Facts {
    Text gap;          /* why the reply is partial; blank if it is whole */
    Openness openness; /* the ticket's, until a mission has a pull request */
    Text head, branch, base, base_branch, default_branch, default_head;
    Text ticket_digest;
    bool ticket_closed;
    bool fork, draft, has_queue, in_queue;
    MergeState merge_state;
    Millis pushed_at;    /* when CI first heard of the head in this pull request; 0 if it has not */
    Millis undrafted_at; /* when it was last marked ready for review; 0 if never */

    MANY(Check) checks;
    MANY(Run) runs;
    MANY(Requirement) required;
    int run_count;     /* with those that passed or were replaced */
    bool replaced_red; /* an older attempt is red, which GitHub may still count */
    Text red_digest;   /* changes when what is red changes */
    bool base_has_checks;
    Colour base_colour;
    MANY(Memory) memories;

    MANY(Thread) threads;
    bool approval_missing, needs_code_owner, needs_resolved_threads;
    Texts objectors;       /* writers whose standing review asks for changes */
    Texts stale_reviewers; /* who could be asked again */
    Texts head_reviewers;

    PushRules base_rules, head_rules; /* from branch protection; rulesets are inspected */
    bool can_squash, runner_signs;

    bool deployed; /* a deployment of the head exists */
    Colour deployment;
} Facts;

#endif
