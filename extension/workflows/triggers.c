#include "workflows/triggers.h"

#include "workflows/filter.h"

/* GitHub promises to filter on no more of a diff than this. */
#define FILES_FILTERED 300

static Likelihood weaker(Likelihood a, Likelihood b) {
    return a < b ? a : b;
}

/* Whether some name is selected by the patterns, or escapes them if they are to be ignored. */
static Likelihood some_name_passes(Texts patterns, bool ignores, Texts names) {
    if (patterns.count == 0)
        return STARTS_SURELY;
    Filter *filter = filter_of(patterns);
    for (int i = 0; i < names.count; i++) {
        bool passes = filter_selects(filter, names.items[i]) != ignores;
        if (filter_gave_up(filter))
            return STARTS_PERHAPS;
        if (passes)
            return i < FILES_FILTERED ? STARTS_SURELY : STARTS_PERHAPS;
    }
    return STARTS_NEVER;
}

static Texts patterns_of(const Node *event, Text key, bool ignores) {
    return node_texts(node_at(event, ignores ? textf("%s-ignore", key) : key));
}

static bool filters(const Node *event, Text key) {
    return patterns_of(event, key, false).count + patterns_of(event, key, true).count > 0;
}

static Likelihood passes(const Node *event, Text key, Texts names) {
    return weaker(some_name_passes(patterns_of(event, key, false), false, names),
                  some_name_passes(patterns_of(event, key, true), true, names));
}

static Likelihood passes_filters(const Node *event, Text branch, Texts files) {
    Likelihood by_branch = passes(event, "branches", (Texts){&branch, 1});
    return by_branch == STARTS_NEVER ? by_branch : weaker(by_branch, passes(event, "paths", files));
}

static bool listens(const Node *on, Text event) {
    return node_at(on, event) != NULL || texts_have(node_texts(on), event);
}

Likelihood starts_on_pull_request(const Node *on, Text event, const Change *change) {
    Texts types = node_texts(node_at(node_at(on, event), "types"));
    if (!listens(on, event) || (types.count > 0 && !texts_have(types, "synchronize")))
        return STARTS_NEVER;
    return weaker(types.count == 0 || texts_have(types, "opened") ? STARTS_SURELY : STARTS_PERHAPS,
                  passes_filters(node_at(on, event), change->base_branch, change->files));
}

Likelihood starts_on_push(const Node *on, const Change *change) {
    const Node *push = node_at(on, "push");
    if (!listens(on, "push") || (filters(push, "tags") && !filters(push, "branches")))
        return STARTS_NEVER;
    /* A push is filtered on its own files, which may be few of the pull request's. */
    return weaker(filters(push, "paths") ? STARTS_PERHAPS : STARTS_SURELY,
                  passes_filters(push, change->branch, change->files));
}
