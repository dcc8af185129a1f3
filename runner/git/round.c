#include "git/round.h"

#include <string.h>

#include "git/bundle.h"
#include "git/git.h"
#include "git/merge.h"
#include "git/tree.h"
#include "github/client.h"
#include "json_text.h"

void round_clear(Round *round) {
    g_clear_pointer(&round->made, g_array_unref);
    g_clear_pointer(&round->folded, g_array_unref);
    g_clear_pointer(&round->addresses, g_hash_table_unref);
    g_clear_pointer(&round->texts, g_string_chunk_free);
}

static const char *keep(Round *round, const char *text) {
    return text ? g_string_chunk_insert(round->texts, text) : NULL;
}

/* A record is "TREE PARENT [PARENT]", the date, the address and the message, each from a new line.
 */
static void read_commit(Round *round, const char *record) {
    g_auto(GStrv) lines = g_strsplit(record, "\n", 4);
    g_auto(GStrv) ids = g_strsplit(lines[0], " ", -1);
    Draft draft = {.tree = keep(round, ids[0]),
                   .merged = keep(round, ids[2]),
                   .date = keep(round, lines[1]),
                   .message = keep(round, lines[3])};
    g_hash_table_add(round->addresses, (char *)keep(round, lines[2]));
    if (!round->root)
        round->root = keep(round, ids[1]);
    g_array_append_val(round->made, draft);
}

bool round_read(Round *round, Repository *repository, const char *commit, const char *bundle) {
    *round = (Round){.repository = repository,
                     .made = g_array_new(FALSE, FALSE, sizeof(Draft)),
                     .addresses = g_hash_table_new(g_str_hash, g_str_equal),
                     .texts = g_string_chunk_new(1024)};
    if (!bundle_take(repository, bundle) || !repository_fetch(repository, WORDS(commit)))
        return false;
    g_autoptr(GString) range = repository_unpublished(repository, commit);
    g_autoptr(GString) log =
        git_output(repository, (GitOptions){.input = range},
                   WORDS("log", "-z", "--first-parent", "--reverse", "--date=raw",
                         "--format=%T %P%n%cd%n%ae%n%B", "--stdin"));
    if (!log)
        return false;
    EACH_RECORD (record, log)
        read_commit(round, record);
    if (round->root && is_commit_id(round->root))
        return true;
    action_fail(repository->action, "runner", "The bundle does not add %s to a branch.", commit);
    return false;
}

/*
 * The merge is made again, from the round's root. It holds what git does by itself, and each file
 * in conflict as the round left it, so that no attempt on the way shows in it.
 */
static const char *merged_tree(Round *round, const char *base, const char *final) {
    g_auto(Merge) merge = {0};
    if (!merge_commits(round->repository, round->root, base, &merge))
        return NULL;
    g_autofree char *tree =
        tree_carry(round->repository, merge.tree, final, merge.conflicts, merge.tree);
    return keep(round, tree);
}

Draft round_merge(const Round *round) {
    Draft merge = {0};
    for (guint i = 0; i < round->made->len; i++)
        if (g_array_index(round->made, Draft, i).merged)
            merge = g_array_index(round->made, Draft, i);
    return merge;
}

static GArray *fold(Round *round) {
    g_autoptr(GArray) folded = g_array_new(FALSE, FALSE, sizeof(Draft));
    Draft edits = g_array_index(round->made, Draft, round->made->len - 1);
    Draft merge = round_merge(round);
    g_autofree char *before = NULL;
    if (merge.merged) {
        merge.tree = merged_tree(round, merge.merged, edits.tree);
        before = g_strdup(merge.tree);
        g_array_append_val(folded, merge);
    } else {
        before = git_line(round->repository, (GitOptions){0},
                          WORDS("log", "-1", "--format=%T", round->root));
    }
    edits.merged = NULL;
    if (before && !g_str_equal(before, edits.tree))
        g_array_append_val(folded, edits);
    return before ? g_steal_pointer(&folded) : NULL;
}

const GArray *round_fold(Round *round, const char *message) {
    if (!round->folded)
        round->folded = fold(round);
    for (guint i = 0; round->folded && i < round->folded->len; i++)
        if (!g_array_index(round->folded, Draft, i).merged)
            g_array_index(round->folded, Draft, i).message = message;
    return round->folded;
}

/* `history` has "ID TREE PARENTS<ADDRESS" for each commit after the root, oldest first. */
static char *match(const Round *round, const GArray *drafts, char *const *history) {
    const char *parent = round->root;
    for (guint i = 0; i < drafts->len; i++) {
        const Draft *draft = &g_array_index(drafts, Draft, i);
        g_autofree char *shape =
            g_strdup_printf("%s %.40s%s%s<", draft->tree, parent, draft->merged ? " " : "",
                            draft->merged ? draft->merged : "");
        const char *found = history[i] ? strchr(history[i], ' ') + 1 : "";
        if (!g_str_has_prefix(found, shape) ||
            !g_hash_table_contains(round->addresses, found + strlen(shape)))
            return NULL;
        parent = history[i];
    }
    return drafts->len ? g_strndup(parent, 40) : NULL;
}

static bool add_address(Round *round, bool (*find)(Action *, Author *)) {
    Author author;
    if (!find(round->repository->action, &author))
        return false;
    g_hash_table_add(round->addresses, (char *)author.email);
    return true;
}

char *round_landed(Round *round, const char *tip) {
    if (!add_address(round, author_of_commits) ||
        (github_is_app() && !add_address(round, author_of_credential)) ||
        !repository_fetch(round->repository, WORDS(tip)))
        return NULL;
    g_auto(GStrv) history = git_list(round->repository, (GitOptions){0}, "\n",
                                     WORDS("log", "--first-parent", "--reverse",
                                           "--format=%H %T %P<%ae", tip, "--not", round->root));
    if (!history || !*history)
        return NULL;
    char *landed = match(round, round->made, history);
    if (!landed && (round->folded || round_fold(round, NULL)))
        landed = match(round, round->folded, history);
    return landed;
}

static bool is_no_commit(const char *id) {
    return !id[strspn(id, "0")];
}

bool git_is_own_push(Action *action, const json_t *own, const char *before, const char *after) {
    const char *commit = json_text_at(own, "commit");
    if (!is_commit_id(commit) || !is_commit_id(after) || is_no_commit(after))
        return false;
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository)
        return false;
    g_auto(Round) round = {0};
    g_autofree char *landed = NULL;
    if (round_read(&round, repository, commit, json_text_at(own, "bundle")) &&
        (is_no_commit(before) || g_str_equal(before, round.root)))
        landed = round_landed(&round, after);
    repository_forgive_missing(repository);
    return g_strcmp0(landed, after) == 0;
}
