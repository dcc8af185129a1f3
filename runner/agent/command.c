/* Runs the commands that need no model. */
#include <string.h>

#include "agent/run.h"
#include "json_text.h"

/* As timeout(1) has it. */
#define TIMED_OUT 124

bool command_cannot_go_on(const Run *run) {
    return run->action->error || action_cancelled(run->action) ||
           run->ending.cause == ENDED_UNSTARTED ||
           g_get_monotonic_time() >= run->supervision.deadline;
}

bool command_succeeded(const Run *run) {
    return run->ending.cause == ENDED_ITSELF && run->ending.code == 0;
}

/* A command may well exit with 0 when it is interrupted. */
static int exit_code(const Ending *ending) {
    if (ending->cause == ENDED_BY_DEADLINE)
        return TIMED_OUT;
    return ending->cause == ENDED_ITSELF ? ending->code : MAX(ending->code, 1);
}

json_t *command_run(Run *run, const char *shell, const char *script, Reach reach) {
    Capture capture = capture_start();
    run->supervision.capture = &capture;
    workspace_run(run, WORDS("/bin/sh", "-c", "exec \"$@\" 2>&1", "sh", shell, "-ec", script),
                  reach, NULL);
    run->supervision.capture = NULL;
    if (run->ending.cause == ENDED_BY_EXCESS) {
        g_autofree char *note = g_strdup_printf("\nship: the command %s.\n", run->ending.excess);
        capture_add(&capture, note, strlen(note));
    }
    g_autofree char *output = capture_finish(&capture);
    return json_pack("{sisbss}", "exit", exit_code(&run->ending), "timed_out",
                     run->ending.cause == ENDED_BY_DEADLINE, "output", output);
}

json_t *command_of_project(Run *run, const Project *project, const char *name) {
    g_autofree char *folder = g_shell_quote(project->folder);
    g_autofree char *enter = *project->folder ? g_strdup_printf("cd ./%s\n", folder) : g_strdup("");
    g_autofree char *provide = ecosystem_text(project->manager, "provide");
    g_autofree char *command = ecosystem_text(project->manager, name);
    g_autofree char *script = g_strconcat(enter, provide, "\n", command, NULL);
    g_autofree char *shown = g_strconcat(enter, command, NULL);
    registries_allow(&run->registries, project->manager);
    json_t *result = command_run(run, "/bin/sh", script, REACH_REGISTRIES);
    json_object_set_new(result, "command", json_string_from_bytes(shown, strlen(shown)));
    return result;
}
