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
    X(MEMORY_OUTSIDE, "outside")                                                                   \
    X(MEMORY_REPAIR, "repair")
NAMED_ENUM(MemoryKind, memory_names, MEMORY_KINDS);

/* What started a run of GitHub Actions. */
#define TRIGGERS(X)                                                                                \
    X(TRIGGER_NONE, "none") /* another system's check, or GitHub does not say */                   \
    X(TRIGGER_PULL_REQUEST, "pull_request")                                                        \
    X(TRIGGER_TARGET, "pull_request_target")                                                       \
    X(TRIGGER_PUSH, "push")                                                                        \
    X(TRIGGER_OTHER, "other")
NAMED_ENUM(RunEvent, trigger_names, TRIGGERS);

/* In order of preference. */
#define MERGE_METHODS(X)                                                                           \
    X(METHOD_SQUASH, "squash") X(METHOD_MERGE, "merge") X(METHOD_REBASE, "rebase")
NAMED_ENUM(MergeMethod, method_names, MERGE_METHODS);
#define METHOD_BIT(method) (1 << (method))

/* Where a check or a run came from. */
typedef struct Origin {
    Text workflow; /* the file's name */
    RunEvent trigger;
    Millis at; /* a re-run keeps this, since it tests the same merge with the base */
} Origin;

/* The newest attempt of a check run or commit status. */
typedef struct Check {
    Text name;
    int64_t id; /* 0 for a commit status */
    int64_t run;
    int64_t app; /* 0 for a status. Hidden Apps are told apart by their suites' ids, negated. */
    Colour colour;
    Origin origin;
    bool polices; /* to judge by its name or its App, it tests nothing: a CLA, say */
} Check;

/* The newest run of a workflow, unless it passed or GitHub leaves it out of its verdict. */
typedef struct Run {
    Text name;
    int64_t id; /* GitHub gives none for some runs that never started */
    int64_t suite;
    Colour colour;
    Origin origin;
} Run;

typedef struct Requirement {
    Text name;
    int64_t app; /* 0: any */
} Requirement;

typedef MANY(Requirement) Requirements;

typedef struct PushRules {
    bool signatures;
    bool linear_history;
} PushRules;

/* Something that was said, other than plain thanks. */
typedef struct Remark {
    int64_t id;
    Text author;
    bool by_bot;
    Millis at; /* when it was written, or last edited */
    Millis edited_at;
    bool holds;     /* it asks not to merge */
    bool commands;  /* it is a command to ship, which comes in by a way of its own */
    bool suggests;  /* it is nothing but a suggestion, which a command can apply */
    bool withdrawn; /* its author has since approved, or has lifted the hold */
    bool is_moot;   /* and so it needs no answer */
} Remark;

typedef MANY(Remark) Remarks;

/* An unresolved review thread, or one comment or review's body in the conversation. */
typedef struct Thread {
    Text id;
    bool in_conversation;
    Remarks remarks;
    int64_t answered;      /* the last remark that a reply of ship's names */
    Millis answered_edits; /* and the last edit that it had seen */
} Thread;

/* What a bot has done on the pull request. */
typedef struct Bot {
    Text login;
    bool reviewed_head, is_requested;
    bool is_finished;           /* it reviews only once unless it is asked again, and it has */
    Millis clean_at, failed_at; /* when it last said that it found nothing, or could not review */
} Bot;

/* What another session in this repository learnt about a failure. */
typedef struct Memory {
    MemoryKind kind;
    Text signature;
    Text check;
    int pr; /* of the session that learnt it */
    bool is_live;
} Memory;

/* A commit of the default branch, and how it fared on the checks that are red now. */
typedef struct Ancestor {
    Text commit;
    Texts passed, failed;
} Ancestor;

typedef struct Facts {
    Text gap;          /* why the reply is partial; blank if it is whole */
    Openness openness; /* the ticket's, until a mission has a pull request */
    Text head, branch, base, base_branch, default_branch, default_head;
    Text ticket_digest;
    bool ticket_closed;
    bool fork, draft, has_queue, in_queue;
    MergeState merge_state;
    int commit_count;
    Millis pushed_at;    /* when CI first heard of the head in this pull request; 0 if it has not */
    Millis undrafted_at; /* when it was last marked ready for review; 0 if never */
    Millis retargeted_at; /* when it was last given another base branch; 0 if never */
    int parent;           /* the pull request whose branch is the base; 0 if there is none */
    bool parent_is_open;
    bool on_graphite;    /* Graphite manages it */
    bool graphite_holds; /* its mergeability check, which `checks` leaves out, has not passed */
    bool fork_takes_edits;
    Text head_repository; /* a fork's full name, or else words that name no repository */
    Text former_base;     /* the base branch before the last change */
    Text hold;            /* the label or title that says not to merge, in words */

    MANY(Check) checks;
    MANY(Run) runs;
    Requirements required;
    int run_count;     /* with those that passed or were replaced */
    bool replaced_red; /* an older attempt is red, which GitHub may still count */
    Text red_digest;   /* changes when what is red changes */
    bool base_has_checks;
    Colour base_colour;
    MANY(Memory) memories;
    MANY(Ancestor) ancestors; /* newest first */

    Text author;
    MANY(Thread) threads;
    Remarks asides;   /* they launch no agent: a ticket's, and a hold that ends a resolved thread */
    Texts bystanders; /* others whose words an agent is shown, if they have write access */
    MANY(Bot) bots;
    bool approval_missing, needs_code_owner, needs_resolved_threads;
    Texts objectors;        /* writers whose standing review asks for changes */
    Texts stale_reviewers;  /* who could be asked again */
    Texts approved_commits; /* by people with write access */

    PushRules base_rules, head_rules; /* from branch protection; rulesets are inspected */
    int methods;                      /* a bit for each that the repository allows */
    bool barred_from_base;            /* protection does not let ship's credential update it */
    bool runner_signs;

    Text asked_in;           /* the review thread of an errand's question */
    bool session_is_at_work; /* on the errand's pull request */

    bool deployed; /* a deployment of the head exists */
    Colour deployment;
} Facts;

#endif
