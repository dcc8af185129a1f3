/*
 * `git add` would run a nested repository's configuration, and record a link to it. So the paths
 * are listed first, and nested repositories and submodules left out.
 */
#include "git/edits.h"

#include <string.h>
#include <sys/stat.h>

#include "git/lfs.h"
#include "git/tree.h"

#define READ_SECONDS 120
#define MAX_READ_MB 512

void edits_clear(Edits *edits) {
    g_free(edits->after_setup);
    if (edits->setup_paths)
        g_string_free(edits->setup_paths, TRUE);
}

static GString *in_jail(const Edits *edits, const GString *input, const char *const *words) {
    g_auto(GStrv) environment = lfs_cleaning_environment(edits->repository);
    return git_output(edits->repository,
                      (GitOptions){.work_tree = edits->folder,
                                   .environment = (const char *const *)environment,
                                   .jail = edits->jail,
                                   .input = input,
                                   .seconds = READ_SECONDS},
                      words);
}

/* git would wait for ever on a FIFO named .gitignore. */
static void remove_fifos(const Edits *edits) {
    g_autoptr(GString) ignored = g_string_new(NULL);
    process_run(&(Invocation){.argv = WORDS("find", edits->folder, "-type", "p", "-delete")},
                (ProcessLimits){.seconds = READ_SECONDS, .output_bytes = G_MAXSIZE}, ignored,
                ignored);
}

/* Refuses by size alone what would take git minutes to read. */
static bool are_small_enough(const Edits *edits, const GString *paths) {
    gint64 bytes = 0;
    EACH_RECORD (path, paths) {
        g_autofree char *file = g_build_filename(edits->folder, path, NULL);
        struct stat status;
        if (lstat(file, &status) == 0)
            bytes += status.st_size;
        if (bytes >> 20 > MAX_READ_MB) {
            action_fail(edits->repository->action, "runner",
                        "The changed files are too large: over %d MiB. If they are build output, "
                        "add them to .gitignore.",
                        MAX_READ_MB);
            return false;
        }
    }
    return true;
}

static bool update_index(const Edits *edits, const GString *paths, const char *how) {
    if (!paths->len)
        return true;
    g_autoptr(GString) out = in_jail(edits, paths, WORDS("update-index", how, "-z", "--stdin"));
    return out != NULL;
}

static void add_record(GString *records, const char *record) {
    g_string_append_len(records, record, (gssize)strlen(record) + 1);
}

/* A change is ":MODE MODE ID ID STATUS". hash-object takes only plain names. */
static bool may_be_unchanged(const char *change, const char *path) {
    return g_str_has_prefix(change, ":100") && strncmp(change + 1, change + 8, 6) == 0 &&
           *path != '"' && !strpbrk(path, "\r\n");
}

/*
 * A file that was committed against its attributes, as with CRLF under eol=lf, seems changed as
 * soon as it is checked out. `suspects` has each one's change and path, and `paths` their lines.
 */
static bool add_if_changed(const Edits *edits, const GPtrArray *suspects, const GString *paths,
                           GString *modified) {
    if (!suspects->len)
        return true;
    g_autoptr(GString) ids =
        in_jail(edits, paths, WORDS("hash-object", "--no-filters", "--stdin-paths"));
    for (guint i = 0; ids && i < suspects->len; i++) {
        const char *change = suspects->pdata[i];
        size_t at = (size_t)i * 41;
        if (at >= ids->len || strncmp(ids->str + at, change + 15, 40) != 0)
            add_record(modified, change + strlen(change) + 1);
    }
    return ids != NULL;
}

/* Deletions go first, to make way for a file that replaces a folder or the other way round. */
static bool record_tracked_files(const Edits *edits) {
    g_autoptr(GString) changes =
        in_jail(edits, NULL, WORDS("diff-files", "-z", "--ignore-submodules=all"));
    if (!changes)
        return false;
    g_autoptr(GString) deleted = g_string_new(NULL);
    g_autoptr(GString) present = g_string_new(NULL);
    g_autoptr(GString) modified = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    const char *change = NULL;
    EACH_RECORD (record, changes) {
        if (change && g_str_has_suffix(change, "D")) {
            add_record(deleted, record);
        } else if (change) {
            add_record(present, record);
            if (edits->repository->has_attributes && may_be_unchanged(change, record)) {
                g_ptr_array_add(suspects, (char *)change);
                g_string_append_printf(lines, "%s\n", record);
            } else {
                add_record(modified, record);
            }
        }
        change = change ? NULL : record;
    }
    return update_index(edits, deleted, "--force-remove") && are_small_enough(edits, present) &&
           add_if_changed(edits, suspects, lines, modified) &&
           update_index(edits, modified, "--remove");
}

static bool is_within(GHashTable *paths, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, slash - path + 1);
        if (g_hash_table_contains(paths, folder))
            return true;
    }
    return g_hash_table_contains(paths, path);
}

static bool record_new_files(const Edits *edits) {
    g_autoptr(GString) untracked =
        in_jail(edits, NULL, WORDS("ls-files", "-z", "--others", "--exclude-standard"));
    if (!untracked)
        return false;
    g_autoptr(GHashTable) from_setup = g_hash_table_new(g_str_hash, g_str_equal);
    if (edits->setup_paths)
        EACH_RECORD (path, edits->setup_paths)
            g_hash_table_add(from_setup, (char *)path);
    g_autoptr(GString) added = g_string_new(NULL);
    EACH_RECORD (path, untracked) {
        bool is_repository = g_str_has_suffix(path, "/");
        if (!is_repository && !is_within(from_setup, path))
            add_record(added, path);
    }
    return are_small_enough(edits, added) && update_index(edits, added, "--add");
}

bool edits_discount_setup(Edits *edits) {
    remove_fifos(edits);
    if (!record_tracked_files(edits))
        return false;
    edits->setup_paths = in_jail(edits, NULL, WORDS("ls-files", "-z", "--others", "--directory"));
    if (edits->setup_paths)
        edits->after_setup = git_line(edits->repository, (GitOptions){0}, WORDS("write-tree"));
    return edits->after_setup != NULL;
}

/* Without git-lfs such a file would be committed whole, where its pointer belongs. */
static bool needs_no_lfs(const Edits *edits, const char *tree) {
    Repository *repository = edits->repository;
    g_autoptr(GString) paths = git_output(
        repository, (GitOptions){0},
        WORDS("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", edits->start, tree));
    if (!paths || !paths->len)
        return paths != NULL;
    g_autoptr(GString) filters =
        in_jail(edits, paths, WORDS("check-attr", "-z", "--stdin", "filter"));
    const char *fields[3];
    size_t count = 0;
    if (filters)
        EACH_RECORD (record, filters) {
            fields[count++ % 3] = record;
            if (count % 3 == 0 && g_str_equal(record, "lfs"))
                return action_fail(repository->action, "runner", "%s belongs in Git LFS, but %s.",
                                   fields[0], repository->without_lfs);
        }
    return filters != NULL;
}

static char *read_tree(const Edits *edits) {
    remove_fifos(edits);
    if (!record_tracked_files(edits) || !record_new_files(edits))
        return NULL;
    g_autofree char *tree = git_line(edits->repository, (GitOptions){0}, WORDS("write-tree"));
    /* A file that setup changed goes back to what it was, unless the agent changed it further. */
    if (tree && edits->after_setup && !g_str_equal(edits->after_setup, edits->start))
        return tree_carry(edits->repository, edits->after_setup, tree, NULL, edits->start);
    return g_steal_pointer(&tree);
}

char *edits_tree(Edits *edits) {
    g_autofree char *tree = read_tree(edits);
    bool sound = tree && (!edits->repository->without_lfs || needs_no_lfs(edits, tree));
    return sound ? g_steal_pointer(&tree) : NULL;
}
