#include <string.h>

#include "agent/pick.h"
#include "agent/run.h"

#define MAX_INSTRUCTION_BYTES 65536

/* Returns false if the base has no such file. Links are followed within the commit only. */
static bool add_instructions(GString *prompt, Repository *repository, const char *name) {
    int code;
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "%s:%s\n", argument_text(repository->action, "base"), name);
    g_autoptr(GString) reply = git_output(
        repository,
        (GitOptions){.input = request, .output_limit = MAX_INSTRUCTION_BYTES, .code = &code},
        WORDS("cat-file", "--batch=%(objecttype)", "--follow-symlinks"));
    if (!reply || !g_str_has_prefix(reply->str, "blob\n"))
        return false;
    g_string_erase(reply, 0, strlen("blob\n"));
    g_autofree char *text = storable_text(reply->str, MIN(reply->len, MAX_INSTRUCTION_BYTES));
    g_string_append_printf(prompt,
                           "\n\n## The project's instructions (%s on the base branch)\n\n%s\n",
                           name, g_strstrip(text));
    if (reply->len > MAX_INSTRUCTION_BYTES)
        g_string_append(prompt, "\n(The file is longer, and was cut here.)\n");
    return true;
}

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
    if (!add_instructions(prompt, run->repository, "AGENTS.md") && !run->action->error)
        add_instructions(prompt, run->repository, "CLAUDE.md");
    if (json_is_true(json_at(run->harness.spec, "schema_in_prompt")))
        g_string_append_printf(prompt,
                               "\n\n## Your last message\n\nEnd with one JSON object, and nothing "
                               "after it, that matches this JSON Schema:\n\n%s\n",
                               pick_text(run->harness.values, "schema"));
    return g_string_free(prompt, run->action->error != NULL);
}
