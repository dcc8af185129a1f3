/* A pull request's place among others. Only REST tells of stacks on every version of GitHub. */
#include "github/stack.h"

#include "github/client.h"
#include "json_text.h"

static json_t *pulls_with(Action *action, const char *filter, const char *branch) {
    g_autofree char *escaped = github_escape(branch);
    json_auto_t *pulls = github_get(action, "pulls?%s=%s", filter, escaped);
    json_t *summaries = pulls ? json_array() : NULL;
    size_t index;
    json_t *pull;
    json_array_foreach (pulls, index, pull)
        json_array_append_new(summaries,
                              json_pack("{sIsssssb}", "number", json_integer_at(pull, "number"),
                                        "head", json_text_at(pull, "head.sha"), "commit",
                                        json_text_at(pull, "merge_commit_sha"), "merged",
                                        json_is_string(json_at(pull, "merged_at"))));
    return summaries;
}

json_t *inspect_stack(Action *action, const json_t *argument) {
    json_auto_t *pull =
        github_get(action, "pulls/%" JSON_INTEGER_FORMAT, json_integer_at(argument, "pr"));
    if (!pull)
        return NULL;
    bool is_native = json_is_object(json_at(pull, "stack"));
    const char *former_base = json_text_at(argument, "former_base");
    g_autofree char *label = g_strconcat(action->owner, ":", former_base, NULL);
    json_auto_t *stack = json_pack("{sb}", "native", is_native);
    if (is_native || json_is_true(json_at(argument, "above")))
        json_object_set_new(stack, "above",
                            pulls_with(action, "base", json_text_at(pull, "head.ref")));
    if (*former_base && !action->error)
        json_object_set_new(stack, "former", pulls_with(action, "state=closed&head", label));
    return action->error ? NULL : json_incref(stack);
}
