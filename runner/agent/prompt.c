#include <string.h>

#include "agent/pick.h"
#include "agent/run.h"

/* The index shows no unmerged paths, and a deleted or binary file has no markers to search for. */
static void add_conflicts(GString *prompt, char **paths) {
    if (!paths || !*paths)
        return;
    g_string_append(prompt, "\n\n## Files in conflict\n\nOne that you leave as it is counts as "
                            "unresolved, even if it has no markers.\n\n");
    for (; *paths; paths++) {
        json_auto_t *path = json_string_from_bytes(*paths, strlen(*paths));
        json_append_clean(g_string_append(prompt, "- "), path);
        g_string_append_c(prompt, '\n');
    }
}

char *prompt_compose(Run *run) {
    GString *prompt = g_string_new(argument_text(run->action, "prompt"));
    add_conflicts(prompt, run->merge.conflicts);
    briefing_add(run, prompt);
    if (!run->action->error)
        instructions_add(run, prompt);
    if (json_is_true(json_at(run->harness.spec, "schema_in_prompt")))
        g_string_append_printf(prompt,
                               "\n\n## Your last message\n\nEnd with one JSON object, and nothing "
                               "after it, that matches this JSON Schema:\n\n%s\n",
                               pick_text(run->harness.values, "schema"));
    return g_string_free(prompt, run->action->error != NULL);
}
