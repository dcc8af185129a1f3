/* The default branch, as the subject of a repair that has no pull request yet. */
#include "postgres.h"

#include "facts/probe.h"

static bool is_red(const Facts *facts, Text name) {
    EACH (check, facts->checks)
        if (check->colour == COLOUR_RED && same(check->name, name))
            return true;
    return false;
}

/* Only the checks that are red now are of interest. */
static Ancestor read_ancestor(Json commit, const Facts *facts) {
    Ancestor ancestor = {.commit = json_text(commit, "oid")};

    JSON_EACH (node, json_get(commit, "statusCheckRollup.contexts.nodes")) {
        bool is_status = json_absent(json_get(node, "name"));
        Text name = json_text(node, is_status ? "context" : "name");
        Text result = json_text(node, is_status ? "state" : "conclusion");

        if (!is_red(facts, name))
            continue;
        if (same(result, "SUCCESS"))
            texts_add(&ancestor.passed, name);
        else if (same(result, "FAILURE") || same(result, "ERROR"))
            texts_add(&ancestor.failed, name);
    }
    return ancestor;
}

void read_default_branch(Json commit, const State *state, Facts *facts) {
    Text gap = facts->gap;
    Text wanted = json_text(commit, "oid");

    facts->openness = PR_OPEN;
    facts->head = facts->base = wanted;
    read_checks(commit, state, facts);
    /* A list that is cut short can only hide a failure, and nothing is called ready on it. */
    facts->gap = gap;
    /* The history also lists merged branches, whose commits were never the branch's head. */
    JSON_EACH (node, json_get(commit, "history.nodes"))
        if (json_equals(node, "oid", wanted)) {
            *APPEND(facts->ancestors) = read_ancestor(node, facts);
            wanted = json_text(json_item(json_get(node, "parents.nodes"), 0), "oid");
        }
}
