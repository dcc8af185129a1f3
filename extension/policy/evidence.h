/* Details that cost extra calls. An inspection fetches them, and the session keeps them. */
#ifndef SHIP_POLICY_EVIDENCE_H
#define SHIP_POLICY_EVIDENCE_H

#include "log/log.h"
#include "policy/facts.h"
#include "policy/judgement.h"
#include "workflows/concern.h"
#include "workflows/workflow.h"

typedef enum Need {
    NEED_CONFIG = 1 << 0,
    NEED_CI = 1 << 1,
    NEED_BASE_CI = 1 << 2,
    NEED_CHANGED_FILES = 1 << 3,
    NEED_PEOPLE = 1 << 4,
    NEED_PUSHES = 1 << 5,
    NEED_RULES = 1 << 6,
    /* 1 << 7 is in states that 0.1.0 stored, and asks for nothing. */
    NEED_SURVEY = 1 << 8,
    NEED_LANDING = 1 << 9,
    NEED_HISTORY = 1 << 10,
    NEED_UNDONE = 1 << 13,
    NEED_LINEAGE = 1 << 16
} Need;

/* Each of these also reads the pull request's place in a stack. */
#define NEEDS_WITH_STACK (NEED_PUSHES | NEED_RULES | NEED_LANDING)

#define SUBJECTS(X)                                                                                \
    X(SUBJECT_RUN, "run")                                                                          \
    X(SUBJECT_JOB, "job")                                                                          \
    X(SUBJECT_CHECK, "check") /* a check run that is not an Actions job */                         \
    X(SUBJECT_STATUS, "status")
NAMED_ENUM(Subject, subject_names, SUBJECTS);

/* The judgement on one run, job, check or status. */
typedef struct Finding {
    Subject subject;
    Judgement judgement;
    Text name;
    int64_t id;    /* a run's is its check suite's */
    Text job;      /* a source's id for one of the jobs behind a check or a status */
    Text workflow; /* the file */
    Text link;

    int64_t run;       /* what a re-run repeats; 0 if there can be none */
    Millis expires_at; /* it cannot be re-run from then on; 0 if that is unknown */
    int attempt;
    bool run_done;
    bool reruns_blindly; /* its source cannot tell whether a re-run has been asked for */

    bool relays; /* it only reflects another job's fate */
    bool log_read;
    LogCause cause;
    Concern concern;
    Text signature;
    Text gist;      /* the same when the command fails alike outside CI */
    Text command;   /* names the failed step's script; blank if the log does not show it */
    Text words;     /* its own, for a person */
    Text hindrance; /* why its source gave no log */
    bool specific;
    bool says_nothing; /* that an agent could work from */
    bool source_is_down;
} Finding;

typedef struct CiEvidence {
    Text key;     /* what it describes */
    Millis since; /* when that was first inspected */
    Millis at;
    MANY(Finding) findings;
} CiEvidence;

typedef struct Person {
    Text login;
    bool can_write;
    Millis at;
} Person;

typedef struct Push {
    Text before, after, actor;
    bool by_bot, clean_merge;
    bool only_rebases; /* the same changes, on a newer base */
    Millis at;
} Push;

typedef MANY(Push) Pushes; /* newest first */

/* A workflow file, read against this pull request. */
typedef struct Workflow {
    Text file, name;
    Likelihood starts;
    bool needs_merge_run; /* it surely starts for the pull request, so a run for the push is not
                             enough */
    bool understood, tests, is_disabled;
    MANY(WorkflowJob) jobs; /* none are kept for one that never starts */
} Workflow;

/* What CI the repository has, and so what should report on one head against one base branch. */
typedef struct Survey {
    Text key;
    Millis at;
    MANY(Workflow) workflows;
    Texts usual;       /* other systems' tests that its pull requests, or this one's commits, get */
    bool has_other_ci; /* something shows a system that ought to report, though not by name */
    int samples;       /* how many other pull requests were looked at */
    Texts active_bots;
} Survey;

/* What the base's rulesets say about merging. */
typedef struct MergeRules {
    int barred_methods;
    bool restricts_updates;
    Texts unchecked; /* rules that ship cannot tell are met */
} MergeRules;

/* The branch where a stacked pull request will land. */
typedef struct Landing {
    Text from; /* the base that leads to it */
    Millis at;
    Requirements required;
} Landing;

typedef struct Stack {
    bool is_known;
    bool is_native, was_native;
    Texts above; /* the pull requests that are based on this one, as "#2" */
    /* The pull request that was its base and has been merged: its last head, and what landed. */
    Text parent_head, parent_landed;
} Stack;

typedef struct Evidence {
    Text config_error;
    Text config_head; /* ship.yml was read at this commit or a later one; blank at the start */
    CiEvidence ci, base_ci;
    Text files_head;
    Texts changed_workflows;
    MANY(Person) people;
    Text pushes_head;
    Pushes pushes;
    Text undone_head;
    Texts undone; /* ship's commits whose changes that head lacks */
    Millis rules_at;
    PushRules base_rules, head_rules;
    MergeRules merge_rules;
    Survey survey;
    Landing landing;
    Stack stack;
    bool holds_base; /* only in an event */
    bool has_history;
} Evidence;

#endif
