#include <string.h>

#include "agent/pick.h"
#include "agent/run.h"
#include "git/view.h"

char *prompt_compose(Run *run) {
    GString *prompt = g_string_new(argument_text(run->action, "prompt"));
    view_describe(run->repository, &run->merge, prompt);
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
