#include "git/tree.h"

#include <string.h>

char *tree_with(Repository *repository, const char *tree, const GString *entries) {
    if (!entries->len)
        return g_strdup(tree);
    g_autofree char *index = g_build_filename(repository->desk.scratch, "spare-index", NULL);
    if (!git_run(repository, (GitOptions){.index = index}, WORDS("read-tree", tree)) ||
        !git_run(repository, (GitOptions){.index = index, .input = entries},
                 WORDS("update-index", "-z", "--index-info")))
        return NULL;
    return git_line(repository, (GitOptions){.index = index}, WORDS("write-tree"));
}

char *tree_carry(Repository *repository, const char *from, const char *to, char *const *only,
                 const char *onto) {
    g_autoptr(GString) changes =
        git_output(repository, (GitOptions){0},
                   WORDS("diff-tree", "-r", "-z", "--ignore-submodules=none", from, to));
    if (!changes)
        return NULL;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *const *path = only; path && *path; path++)
        g_hash_table_add(wanted, *path);

    /* Records alternate between ":MODE MODE ID ID STATUS" and "PATH". */
    g_autoptr(GString) entries = g_string_new(NULL);
    const char *change = NULL;
    EACH_RECORD (record, changes) {
        if (change && (!only || g_hash_table_contains(wanted, record)))
            g_string_append_printf(entries, "%.6s %.40s\t%s%c", change + 8, change + 56, record, 0);
        change = change ? NULL : record;
    }
    return tree_with(repository, onto, entries);
}
