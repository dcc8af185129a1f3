/* Runs an action's `fixers` and `verify`, without the network that set-up has. */
#include "agent/run.h"

/* GitHub Actions runs a step under bash, and `verify` is often a step's own command. */
static const char *shell(void) {
    return program_exists("bash") ? "bash" : "/bin/sh";
}

bool checks_are_asked_for(const Run *run) {
    return json_array_size(json_object_get(run->action->args, "fixers")) ||
           *argument_text(run->action, "verify");
}

/* A linter may fix what it can and still fail, so the exit code says nothing about the edits. */
void checks_fix(Run *run) {
    size_t i;
    json_t *fixer;
    json_array_foreach (json_object_get(run->action->args, "fixers"), i, fixer) {
        if (!json_is_string(fixer) || command_cannot_go_on(run))
            continue;
        json_decref(command_run(run, shell(), json_string_value(fixer), REACH_NOTHING));
        if (run->ending.cause == ENDED_ITSELF)
            changes_keep(run);
        else
            changes_discount(run, NULL);
    }
}

void checks_verify(Run *run) {
    const char *command = argument_text(run->action, "verify");
    if (!*command || command_cannot_go_on(run) ||
        json_array_size(json_object_get(run->report, "unresolved")))
        return;
    json_auto_t *result = command_run(run, shell(), command, REACH_NOTHING);
    if (run->ending.cause != ENDED_BY_CANCEL && run->ending.cause != ENDED_UNSTARTED)
        json_object_set(run->report, "verify", result);
}
