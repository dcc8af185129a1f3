/*
 * `git add` would run a nested repository's configuration, and record a link to it. So the paths
 * are listed first, and nested repositories and submodules left out.
 */
#include "git/edits.h"

#include <string.h>
#include <sys/stat.h>

#include "git/tree.h"

#define READ_SECONDS 120
#define MAX_READ_MB 512

void edits_clear(Edits *edits) {
    g_free(edits->after_setup);
    if (edits->setup_paths)
        g_string_free(edits->setup_paths, TRUE);
}

static GString *in_jail(const Edits *edits, const GString *input, const char *const *words) {
    return git_output(edits->repository,
                      (GitOptions){.work_tree = edits->folder,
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

/* Deletions go first, to make way for a file that replaces a folder or the other way round. */
static bool record_tracked_files(const Edits *edits) {
    g_autoptr(GString) changes =
        in_jail(edits, NULL, WORDS("diff-files", "-z", "--name-status", "--ignore-submodules=all"));
    if (!changes)
        return false;
    g_autoptr(GString) deleted = g_string_new(NULL);
    g_autoptr(GString) modified = g_string_new(NULL);
    char status = '\0';
    EACH_RECORD (record, changes) {
        if (status)
            g_string_append_len(status == 'D' ? deleted : modified, record,
                                (gssize)strlen(record) + 1);
        status = status ? '\0' : *record;
    }
    return update_index(edits, deleted, "--force-remove") && are_small_enough(edits, modified) &&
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
            g_string_append_len(added, path, (gssize)strlen(path) + 1);
    }
    return are_small_enough(edits, added) && update_index(edits, added, "--add");
}

bool edits_discount_setup(Edits *edits) {
    remove_fifos(edits);
    if (!record_tracked_files(edits))
        return false;
    edits->setup_paths = in_jail(
        edits, NULL, WORDS("ls-files", "-z", "--others", "--exclude-standard", "--directory"));
    if (edits->setup_paths)
        edits->after_setup = git_line(edits->repository, (GitOptions){0}, WORDS("write-tree"));
    return edits->after_setup != NULL;
}

char *edits_tree(Edits *edits) {
    remove_fifos(edits);
    if (!record_tracked_files(edits) || !record_new_files(edits))
        return NULL;
    g_autofree char *tree = git_line(edits->repository, (GitOptions){0}, WORDS("write-tree"));
    /* A file that setup changed goes back to what it was, unless the agent changed it further. */
    if (tree && edits->after_setup && !g_str_equal(edits->after_setup, edits->start))
        return tree_carry(edits->repository, edits->after_setup, tree, NULL, edits->start);
    return g_steal_pointer(&tree);
}
