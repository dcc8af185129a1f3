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

static bool remove_strangers(Repository *repository, const char *tree, const char *folder,
                             const char *index) {
    g_autoptr(GString) entries =
        git_output(repository, (GitOptions){0}, WORDS("ls-tree", "-rtz", tree));
    if (!entries)
        return false;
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
    return cache_make_folder(repository->action, folder, NULL) &&
           adopt_attributes(repository, index, attributes->str);
}

bool checkout_tree(Repository *repository, const char *tree, const char *folder) {
    /* Only a checkout ever writes this index. Later steps replace their own link to it. */
    g_autofree char *index = g_build_filename(repository->desk.path, "index", NULL);
    g_autofree char *stale_lock = g_strconcat(index, ".lock", NULL);
    g_autofree char *copy = g_build_filename(repository->git_dir, "index", NULL);
    unlink(stale_lock);
    if (!remove_strangers(repository, tree, folder, index))
        return false;
    if (!git_run(repository, (GitOptions){.work_tree = folder, .index = index},
                 WORDS("read-tree", "--reset", "-u", tree))) {
        unlink(index);
        return false;
    }
    if (link(index, copy) != 0)
        action_fail(repository->action, "runner", "Could not link %s: %s.", copy,
                    g_strerror(errno));
    return !repository->action->error;
}
