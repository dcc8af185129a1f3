#include "git/conflicts.h"

#include <string.h>

#include "git/lfs.h"
#include "git/submodules.h"
#include "git/tree.h"

#define MAX_POINTER_BYTES 1024

static bool has_mode(const char *entry, const char *mode) {
    return entry && g_str_has_prefix(entry, mode);
}

/* Returns whether the conflict is gone. */
static bool settle_submodule(Repository *repository, Sides *sides, GString *settled) {
    if (!has_mode(sides->entries[OURS], "160") || !has_mode(sides->entries[THEIRS], "160")) {
        sides->unresolvable =
            "one side changed this submodule, and the other removed or replaced it";
        return false;
    }
    g_autofree char *ours = side_id(sides, OURS);
    g_autofree char *theirs = side_id(sides, THEIRS);
    const char *newer =
        submodules_newer(repository, sides->path, ours, theirs, &sides->unresolvable);
    if (newer)
        g_string_append_printf(settled, "160000 %s\t%s%c", newer, sides->path, 0);
    return newer != NULL;
}

/* The output of `git grep OPTIONS` over the files in conflict, as `tree` has them. */
static GString *search(Repository *repository, const Merge *merge, const char *tree,
                       const char *options, const char *pattern) {
    int code;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, WORDS("grep", options, pattern, tree, "--"));
    words_add(builder, (const char *const *)merge->conflicts);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return git_output(repository, (GitOptions){.code = &code}, (const char *const *)words);
}

static void settle_pointer(Repository *repository, Merge *merge, Sides *sides, GString *settled) {
    int code;
    if (!has_mode(sides->entries[OURS], "100") || !sides->entries[THEIRS])
        return;
    g_autofree char *id = side_id(sides, OURS);
    g_autoptr(GString) text =
        git_output(repository, (GitOptions){.output_limit = MAX_POINTER_BYTES, .code = &code},
                   WORDS("cat-file", "blob", id));
    if (!text || code != 0 || !g_str_has_prefix(text->str, LFS_POINTER_START))
        return;
    g_string_append_printf(settled, "%.47s\t%s%c", sides->entries[OURS], sides->path, 0);
    sides->is_lfs = true;
    Note note = {"CONFLICT (binary)", "This is a Git LFS file. HEAD's version is in place.",
                 sides->path, 1};
    g_array_append_val(merge->notes, note);
}

static void drop_notes(Merge *merge, const char *path) {
    for (guint i = merge->notes->len; i-- > 0;)
        if (g_str_equal(g_array_index(merge->notes, Note, i).paths, path))
            g_array_remove_index(merge->notes, i);
}

bool conflicts_settle(Repository *repository, Merge *merge) {
    if (!merge->sides->len)
        return true;
    g_autoptr(GString) settled = g_string_new(NULL);
    g_autoptr(GString) pointers = search(repository, merge, merge->tree, "-lzE", "^oid sha256:");
    for (guint i = merge->sides->len; !repository->action->error && i-- > 0;) {
        Sides *sides = &g_array_index(merge->sides, Sides, i);
        if (!has_mode(sides->entries[OURS], "160") && !has_mode(sides->entries[THEIRS], "160")) {
            if (memmem(pointers->str, pointers->len, sides->path, strlen(sides->path) + 1))
                settle_pointer(repository, merge, sides, settled);
        } else if (settle_submodule(repository, sides, settled)) {
            drop_notes(merge, sides->path);
            g_array_remove_index(merge->sides, i);
        }
    }
    g_autofree char *unsettled = merge->tree;
    merge->tree = repository->action->error ? NULL : tree_with(repository, unsettled, settled);
    return merge->tree != NULL;
}

/* A file's lines that look like each marker, and how many conflicts of this merge they close. */
typedef struct Markers {
    int lines[3];
    int closing;
} Markers;

static GHashTable *count_markers(Repository *repository, const Merge *merge, const char *tree) {

    g_autoptr(GString) found =
        search(repository, merge, tree, "-azE", "^(<{7,9} |={7,9}\r?$|>{7,9} )");
    if (!found)
        return NULL;
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *base = argument_text(repository->action, "base");
    const char *end = found->str + found->len;
    /* Each is "TREE:PATH\0LINE\n". */
    for (const char *at = found->str; at < end;) {
        const char *line = at + strlen(at) + 1;
        const char *line_end = line < end ? memchr(line, '\n', end - line) : NULL;
        if (!line_end)
            break;
        const char *path = at + strlen(tree) + 1;
        Markers *markers = g_hash_table_lookup(files, path);
        if (!markers)
            g_hash_table_insert(files, g_strdup(path), markers = g_new0(Markers, 1));
        markers->lines[*line == '<' ? 0 : *line == '=' ? 1 : 2]++;
        markers->closing += *line == '>' && g_str_has_prefix(line + strspn(line, "> "), base);
        at = line_end + 1;
    }
    return files;
}

/* A file may keep as many such lines as the merge found in it, but none that the merge added. */
static bool keeps_markers(const Markers *merged, const Markers *edited) {
    for (size_t i = 0; merged && edited && i < G_N_ELEMENTS(merged->lines); i++)
        if (merged->closing && edited->lines[i] > merged->lines[i] - merged->closing)
            return true;
    return edited && edited->closing;
}

/* Path -> git's letter for how it differs. `filter` is one more option for diff-tree. */
static GHashTable *differences(Repository *repository, const char *from, const char *to,
                               const char *filter) {
    g_autoptr(GString) records =
        git_output(repository, (GitOptions){0},
                   WORDS("diff-tree", "-r", "-z", "--name-status", from, to, filter));
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char letter = '\0';
    if (records)
        EACH_RECORD (record, records) {
            if (letter)
                g_hash_table_insert(paths, g_strdup(record), GINT_TO_POINTER(letter));
            letter = letter ? '\0' : *record;
        }
    return paths;
}

static int change_to(GHashTable *changes, const char *path) {
    return GPOINTER_TO_INT(g_hash_table_lookup(changes, path));
}

static const char *path_of(const Note *note, int index) {
    const char *path = note->paths;
    while (index-- > 0)
        path += strlen(path) + 1;
    return path;
}

/* Where two things wanted one name, or one thing got two, git keeps both for someone to choose. */
static void add_undecided(GHashTable *open, const Note *note, GHashTable *changes,
                          const char *base) {
    if (strstr(note->kind, "rename/rename") && note->count == 3 &&
        !change_to(changes, path_of(note, 1)) && !change_to(changes, path_of(note, 2))) {
        g_hash_table_add(open, g_strdup(path_of(note, 1)));
        g_hash_table_add(open, g_strdup(path_of(note, 2)));
    }
    if (!strstr(note->kind, "file/directory") && !strstr(note->kind, "distinct"))
        return;
    for (int i = 0; i < note->count; i++) {
        const char *path = path_of(note, i);
        const char *label = strrchr(path, '~');
        if (label && (g_str_has_prefix(label, "~HEAD") || g_str_has_prefix(label + 1, base)) &&
            change_to(changes, path) != 'D')
            g_hash_table_add(open, g_strdup(path));
    }
}

static bool is_in_conflict(GHashTable *noted, const char *path) {
    g_autofree char *folder = g_strdup(path);
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        *end = '\0';
        if (g_hash_table_contains(noted, folder))
            return true;
    }
    return false;
}

/* After `git merge --abort` or the like, the commit would claim the base and hold none of it. */
static void add_if_undone(GHashTable *open, Repository *repository, const Merge *merge,
                          const char *tree) {
    g_autoptr(GHashTable) brought = differences(repository, "HEAD", merge->tree, NULL);
    g_autoptr(GHashTable) kept = differences(repository, "HEAD", tree, NULL);
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < merge->notes->len; i++) {
        const Note *note = &g_array_index(merge->notes, Note, i);
        for (int n = 0; n < note->count; n++)
            g_hash_table_add(noted, (char *)path_of(note, n));
    }
    g_autoptr(GList) paths = g_hash_table_get_keys(brought);
    for (const GList *path = paths; path; path = path->next)
        if (g_hash_table_contains(kept, path->data) && !is_in_conflict(noted, path->data))
            return;
    for (const GList *path = paths; path; path = path->next)
        if (!is_in_conflict(noted, path->data))
            g_hash_table_add(open, g_strdup(path->data));
}

static void add_conflicts(GHashTable *open, Repository *repository, const Merge *merge,
                          const char *tree) {
    const char *base = argument_text(repository->action, "base");
    g_autoptr(GHashTable) merged = count_markers(repository, merge, merge->tree);
    g_autoptr(GHashTable) edited = count_markers(repository, merge, tree);
    for (guint i = 0; merged && edited && i < merge->sides->len; i++) {
        const Sides *sides = &g_array_index(merge->sides, Sides, i);
        if (sides->unresolvable || keeps_markers(g_hash_table_lookup(merged, sides->path),
                                                 g_hash_table_lookup(edited, sides->path)))
            g_hash_table_add(open, g_strdup(sides->path));
    }
    g_autoptr(GHashTable) changes = differences(repository, merge->tree, tree, NULL);
    for (char **path = merge->conflicts; !merge->was_shown && *path; path++)
        if (!change_to(changes, *path))
            g_hash_table_add(open, g_strdup(*path));
    for (guint i = 0; i < merge->notes->len; i++)
        add_undecided(open, &g_array_index(merge->notes, Note, i), changes, base);

    /* Markers may have been moved to another file. */
    g_autofree char *closing = g_strconcat("-S>>>>>>> ", base, NULL);
    g_autoptr(GHashTable) marked = differences(repository, "HEAD", tree, closing);
    g_autoptr(GList) paths = g_hash_table_get_keys(marked);
    for (const GList *path = paths; path; path = path->next)
        g_hash_table_add(open, g_strdup(path->data));
}

GHashTable *conflicts_left(Repository *repository, const Merge *merge, const char *tree) {
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!merge->clean)
        add_conflicts(open, repository, merge, tree);
    if (!g_str_equal(tree, merge->tree))
        add_if_undone(open, repository, merge, tree);
    return repository->action->error ? NULL : g_steal_pointer(&open);
}
