/* One run of an agent, as its steps share it. */
#ifndef SHIP_AGENT_RUN_H
#define SHIP_AGENT_RUN_H

#include "agent/proxy.h"
#include "agent/sandbox.h"
#include "agent/supervise.h"
#include "git/edits.h"
#include "git/merge.h"

typedef struct Run {
    Action *action;
    Harness harness;
    Program program;

    Repository *repository;
    char *files; /* the work tree */
    char *start; /* the tree that it began as */
    Merge merge; /* its tree is NULL unless the base was merged in */
    char **jail;
    Edits edits;
    char *prompt;

    Proxy proxy;
    Transcript transcript;
    Supervision supervision;
    Ending ending;
    RelayTally tally;

    json_t *report;
} Run;

/* workspace.c. Checks the code out and lays out /ship. A failure sets action->error. */
bool workspace_prepare(Run *run);

/* Runs `words` in a sandbox around the workspace, as the agent or else as the setup command. */
Ending workspace_run(Run *run, const char *const *words, bool as_agent);

/* prompt.c. The action's prompt, with the base's instructions and what the harness needs. */
char *prompt_compose(Run *run);

/* outcome.c. These fill in the report. */
void outcome_set(Run *run, const char *outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);
void outcome_of_setup(Run *run);
void outcome_of_agent(Run *run);

/* changes.c. Adds the diff to the report, and the commit if the run earned one. */
void changes_report(Run *run);

#endif
