/*
 * git would overlook some of what an agent leaves: a .git in a tracked folder, a FIFO, a folder's
 * mode, or a file's within the second of its checkout. So a sweep first removes all that is not in
 * the tree, and each file whose ctime, which no agent can set, is not before the last checkout's
 * end.
 */
#include "git/checkout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "git/lfs.h"
#include "git/submodules.h"

/* Anything deeper is checked out afresh, which bounds the descriptors that a sweep holds. */
#define MAX_DEPTH 64

typedef struct Listing {
    GHashTable *types;   /* path -> DT_REG, DT_LNK or DT_DIR */
    GString *attributes; /* the entries of the .gitattributes files */
    struct timespec checked_out_at;
} Listing;

/* A record of ls-tree is "MODE TYPE ID\tPATH". */
static void list_entry(Listing *listing, const char *record) {
    const char *path = strchr(record, '\t') + 1;
    int type = g_str_has_prefix(record, "100")   ? DT_REG
               : g_str_has_prefix(record, "120") ? DT_LNK
                                                 : DT_DIR;
    g_hash_table_insert(listing->types, (char *)path, GINT_TO_POINTER(type));
    if (g_str_has_suffix(path, ".gitattributes"))
        g_string_append(listing->attributes, record);
}

static int open_reset_folder(int parent, const char *name) {
    char names[4096];
    if (fchmodat(parent, name, 0755, 0) != 0)
        return -1;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : flistxattr(fd, names, sizeof names);
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1)
        if (!g_str_has_prefix(names + at, "security."))
            fremovexattr(fd, names + at);
    return fd;
}

static bool was_touched(int parent, const char *name, struct timespec since) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    return status.st_ctim.tv_sec == since.tv_sec ? status.st_ctim.tv_nsec >= since.tv_nsec
                                                 : status.st_ctim.tv_sec > since.tv_sec;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool sweep(int parent, const char *name, GString *path, const Listing *listing, int depth) {
    int fd = open_reset_folder(parent, name);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    size_t prefix = path->len;
    bool swept = folder != NULL;
    for (const struct dirent *entry; swept && (entry = readdir(folder));) {
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        g_string_append(g_string_truncate(path, prefix), entry->d_name);
        int type = GPOINTER_TO_INT(g_hash_table_lookup(listing->types, path->str));
        if (!type || type != entry->d_type || depth == MAX_DEPTH ||
            (type != DT_DIR && was_touched(fd, entry->d_name, listing->checked_out_at)))
            swept = cache_discard(fd, entry->d_name);
        else if (type == DT_DIR)
            swept = sweep(fd, entry->d_name, g_string_append_c(path, '/'), listing, depth + 1);
    }
    if (folder)
        closedir(folder);
    return swept;
}

/* Attributes decide how files are written, so under new ones the index proves nothing. */
static bool adopt_attributes(Repository *repository, const char *index, const char *attributes) {
    g_autofree char *path = g_build_filename(repository->desk.path, "attributes", NULL);
    g_autofree char *previous = NULL;
    if (g_file_get_contents(path, &previous, NULL, NULL) && g_str_equal(previous, attributes))
        return true;
    unlink(index);
    return cache_write(repository->action, path, NULL, attributes);
}

static bool remove_strangers(Repository *repository, const GString *entries, const char *folder,
                             const char *index) {
    g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) attributes = g_string_new(NULL);
    Listing listing = {.types = types, .attributes = attributes};
    struct stat status;
    if (stat(index, &status) == 0)
        listing.checked_out_at = status.st_mtim;
    EACH_RECORD (record, entries)
        list_entry(&listing, record);

    g_autoptr(GString) path = g_string_new(NULL);
    if (!cache_make_folder(repository->action, folder, NULL))
        return false;
    if (!sweep(AT_FDCWD, folder, path, &listing, 0) && !cache_discard(AT_FDCWD, folder)) {
        action_fail(repository->action, "runner", "Could not clear %s: %s.", folder,
                    g_strerror(errno));
        return false;
    }
    g_string_append(attributes, repository->without_lfs ? "without LFS" : "");
    return cache_make_folder(repository->action, folder, NULL) &&
           adopt_attributes(repository, index, attributes->str);
}

static bool has_submodules(const GString *entries) {
    EACH_RECORD (record, entries)
        if (g_str_has_prefix(record, "160000"))
            return true;
    return false;
}

/* Check action->error after a false. */
static bool uses_lfs(Repository *repository, const GString *entries) {
    g_autoptr(GString) ids = g_string_new(NULL);
    EACH_RECORD (record, entries)
        if (g_str_has_prefix(record, "100") && g_str_has_suffix(record, ".gitattributes"))
            g_string_append_printf(ids, "%.40s\n", record + strlen("100644 blob "));
    repository->has_attributes = ids->len > 0;
    g_autoptr(GString) rules =
        ids->len ? git_output(repository, (GitOptions){.input = ids}, WORDS("cat-file", "--batch"))
                 : NULL;
    return rules && memmem(rules->str, rules->len, "filter=lfs", strlen("filter=lfs"));
}

static bool write_files(Repository *repository, GitOptions options, const char *tree,
                        bool has_lfs) {
    const char *const *words = WORDS("read-tree", "--reset", "-u", tree);
    if (has_lfs && repository->without_lfs) {
        g_autofree char *why = g_strconcat(
            "Git LFS files are left as pointers, and cannot be changed: ", repository->without_lfs,
            NULL);
        repository_note_lacking(repository, NULL, why);
    }
    if (!has_lfs || repository->without_lfs)
        return git_run(repository, options, words);
    bool is_whole = true;
    /* A pointer that is left would pass for its file in the next checkout. */
    return lfs_check_out(repository, options, words, &is_whole) &&
           (is_whole || cache_write(repository->action, repository->desk.path, "attributes", ""));
}

/* In the private index each submodule is a link again, so that nothing inside it is an edit. */
static bool restore_submodules(Repository *repository, const char *folder) {
    g_autoptr(GString) links = g_string_new(NULL);
    for (guint i = repository->submodules->len; i-- > 0;) {
        const Submodule *submodule = &g_array_index(repository->submodules, Submodule, i);
        g_string_append_printf(links, "160000 %s\t%s%c", submodule->commit, submodule->path, 0);
    }
    return !links->len || git_run(repository, (GitOptions){.work_tree = folder, .input = links},
                                  WORDS("update-index", "-z", "--index-info"));
}

static bool check_out(Repository *repository, const char *tree, const GString *entries,
                      const char *folder) {
    /* Only a checkout ever writes this index. Later steps replace their own link to it. */
    g_autofree char *index = g_build_filename(repository->desk.path, "index", NULL);
    g_autofree char *stale_lock = g_strconcat(index, ".lock", NULL);
    g_autofree char *copy = g_build_filename(repository->git_dir, "index", NULL);
    unlink(stale_lock);
    bool has_lfs = uses_lfs(repository, entries);
    if (repository->action->error || !remove_strangers(repository, entries, folder, index))
        return false;
    if (!write_files(repository, (GitOptions){.work_tree = folder, .index = index}, tree,
                     has_lfs)) {
        unlink(index);
        return false;
    }
    if (link(index, copy) != 0)
        return cache_fail_on(repository->action, copy);
    return restore_submodules(repository, folder);
}

static GString *list_tree(Repository *repository, const char *tree) {
    return tree ? git_output(repository, (GitOptions){0}, WORDS("ls-tree", "-rtz", tree)) : NULL;
}

bool checkout_tree(Repository *repository, const char *tree, const char *folder) {
    g_autoptr(GString) entries = list_tree(repository, tree);
    if (!entries || !lfs_consider(repository, tree))
        return false;
    if (!has_submodules(entries))
        return check_out(repository, tree, entries, folder);
    g_autofree char *whole = submodules_graft(repository, tree);
    g_autoptr(GString) all_entries = list_tree(repository, whole);
    return all_entries && check_out(repository, whole, all_entries, folder);
}
