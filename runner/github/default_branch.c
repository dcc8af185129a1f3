#include "github/default_branch.h"

#include "github/client.h"
#include "github/fragments.h"
#include "json_text.h"

json_t *inspect_default_branch(Action *action, const json_t *argument) {
    g_autofree char *query =
        g_strdup_printf("query($owner: String!, $repo: String!) {"
                        " repository(owner: $owner, name: $repo) { defaultBranchRef { target {"
                        " ... on Commit { statusCheckRollup { state } ...Head %s } } } } }",
                        json_is_true(json_at(argument, "history")) ? "...Ancestry" : "");
    json_auto_t *reply = query_with_fragments(action, query, repository_variables(action));
    json_t *commit = json_at(reply, "data.repository.defaultBranchRef.target");
    if (!reply || json_is_object(commit))
        return json_incref(commit);
    return github_fail_with(action, json_at(reply, "errors"));
}
