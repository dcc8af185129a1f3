/*
 * The credential may read far more than a pull request should. So it is used only for a repository
 * that the base names as a submodule, and never for a fork. Any other is fetched as the public
 * would.
 */
#include "git/submodules.h"

#include <string.h>

#include "git/fork.h"
#include "git/tree.h"

#define MAX_SUBMODULES 200
#define MAX_DEPTH 5
#define MAX_GITMODULES_BYTES 262144

/* An entry of .gitmodules. `remote` has no owner if it is not on GitHub's host. */
typedef struct Entry {
    char *path;
    Remote remote;
    bool is_skipped;
} Entry;

/* The repository whose submodules are being read. */
typedef struct Parent {
    const char *tree;
    const char *vetted; /* its commit that the base has, or NULL */
    Remote remote;
    const char *prefix;
    int depth;
} Parent;

static void entry_free(void *pointer) {
    Entry *entry = pointer;
    g_free(entry->path);
    g_free(entry->remote.owner);
    g_free(entry->remote.repo);
    g_free(entry);
}

/* Only the two names are taken from the address, so it can lead nowhere but to GitHub. */
static void read_address(Remote *remote, const char *url, const Remote *parent) {
    g_autofree char *host = remote_host();
    g_autofree char *address = g_strdup(url);
    if (g_str_has_prefix(url, "./") || g_str_has_prefix(url, "../")) {
        g_autofree char *folder = g_strdup_printf("/%s/%s", parent->owner, parent->repo);
        g_autofree char *path = g_canonicalize_filename(url, folder);
        g_free(address);
        address = g_strconcat(host, path, NULL);
    }
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?:(?:https?|ssh|git)://)?(?:[^@/]+@)?(?:www\\.)?([^/:]+)(?::\\d+)?[:/]"
        "(\\w[\\w-]*)/(?!\\.\\.?(?:\\.git)?/?$)([\\w.-]+?)(?:\\.git)?/?$",
        address, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
    if (g_strv_length(parts) >= 4 && !remote->owner && g_ascii_strcasecmp(parts[1], host) == 0)
        *remote = (Remote){g_ascii_strdown(parts[2], -1), g_ascii_strdown(parts[3], -1),
                           .anonymous = true};
}

/* A record is "submodule.NAME.KEY\nVALUE". */
static void read_setting(GHashTable *entries, const char *record, const Remote *parent) {
    g_auto(GStrv) halves = g_strsplit(record, "\n", 2);
    char *key = strrchr(halves[0], '.');
    if (!halves[1] || !key || !g_str_has_prefix(record, "submodule."))
        return;
    *key++ = '\0';
    Entry *entry = g_hash_table_lookup(entries, halves[0]);
    if (!entry)
        g_hash_table_insert(entries, g_strdup(halves[0]), entry = g_new0(Entry, 1));
    if (g_str_equal(key, "path") && !entry->path)
        entry->path = g_strdup(halves[1]);
    else if (g_str_equal(key, "url"))
        read_address(&entry->remote, halves[1], parent);
    else if (g_str_equal(key, "update"))
        entry->is_skipped = g_str_equal(halves[1], "none");
}

/* Empty if there is no .gitmodules that git can read. Check action->error. */
static GHashTable *read_entries(Repository *repository, const char *tree, const Remote *parent) {
    GHashTable *entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    g_autoptr(GString) text =
        tree ? repository_file(repository, tree, ".gitmodules", MAX_GITMODULES_BYTES) : NULL;
    g_autoptr(GString) settings =
        text ? git_output(repository, (GitOptions){.input = text},
                          WORDS("config", "-z", "--no-includes", "--file", "-", "--list"))
             : NULL;
    if (settings)
        EACH_RECORD (record, settings)
            read_setting(entries, record, parent);
    repository_forgive(repository, "bad config");
    return entries;
}

static gboolean is_at(void *name G_GNUC_UNUSED, void *entry, void *path) {
    return g_strcmp0(((const Entry *)entry)->path, path) == 0;
}

static gboolean is_from(void *name G_GNUC_UNUSED, void *pointer, void *remote) {
    const Entry *entry = pointer;
    return entry->path && g_strcmp0(entry->remote.owner, ((const Remote *)remote)->owner) == 0 &&
           g_strcmp0(entry->remote.repo, ((const Remote *)remote)->repo) == 0;
}

/* NULL, or why the commits cannot be had. Trouble that may pass sets action->error too. */
static const char *fetch(Repository *repository, const Entry *entry, const char *const *commits) {
    if (!entry)
        return ".gitmodules does not list this submodule";
    if (entry->is_skipped)
        return ".gitmodules says not to update this submodule";
    if (!entry->remote.owner)
        return "this submodule is on another host, which ship does not fetch from";
    if (repository_fetch_from(repository, &entry->remote, commits))
        return NULL;
    if (repository_forgive_missing(repository))
        return "this submodule's repository lacks the commit";
    repository_forgive(repository, "' not found|error: (403|30)|read Username");
    if (is_from_fork(repository->action))
        return "this submodule is not public, and the pull request comes from a fork";
    return entry->remote.anonymous
               ? "this submodule is not public, and the base branch does not have it"
               : "ship's credential cannot read this submodule";
}

/* The commit that a tree has at `path`, or NULL. */
static char *pinned(Repository *repository, const char *tree, const char *path) {
    g_autofree char *line =
        git_line(repository, (GitOptions){0}, WORDS("ls-tree", tree, "--", path));
    return line && g_str_has_prefix(line, "160000 commit ") ? g_strndup(line + 14, 40) : NULL;
}

static char *graft(Repository *repository, const Parent *parent);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static GString *files_of(Repository *repository, const Parent *child) {
    g_autofree char *tree = graft(repository, child);
    return tree ? git_output(repository, (GitOptions){0}, WORDS("ls-tree", "-rz", tree)) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void add_files(GString *files, Repository *repository, const Parent *parent, Entry *entry,
                      GHashTable *vetted, const char *record) {
    const char *path = strchr(record, '\t') + 1;
    g_autofree char *commit = g_strndup(record + strlen("160000 commit "), 40);
    g_autofree char *whole_path = g_strconcat(parent->prefix, path, NULL);
    const Entry *known = entry ? g_hash_table_find(vetted, is_from, &entry->remote) : NULL;
    if (known)
        entry->remote.anonymous = is_from_fork(repository->action);
    bool too_many = parent->depth == MAX_DEPTH ||
                    repository->submodules->len + repository->lacking->len >= MAX_SUBMODULES;
    const char *why = too_many ? "there are too many submodules, or they nest too deep"
                               : fetch(repository, entry, WORDS(commit));
    if (why || !entry) {
        repository_note_lacking(repository, whole_path, why);
        return;
    }
    Submodule submodule = {.path = g_strdup(whole_path), .url = remote_url(&entry->remote)};
    g_strlcpy(submodule.commit, commit, sizeof submodule.commit);
    g_array_append_val(repository->submodules, submodule);
    g_autofree char *prefix = g_strconcat(whole_path, "/", NULL);
    g_autofree char *in_base = known ? pinned(repository, parent->vetted, known->path) : NULL;
    bool has_vetted = in_base && !fetch(repository, entry, WORDS(in_base));
    Parent child = {commit, has_vetted ? in_base : NULL, entry->remote, prefix, parent->depth + 1};
    g_autoptr(GString) listing = repository->action->error ? NULL : files_of(repository, &child);
    if (listing)
        EACH_RECORD (file, listing) {
            int name = (int)strcspn(file, "\t") + 1;
            g_string_append_printf(files, "%.*s%s/%s%c", name, file, path, file + name, 0);
        }
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static char *graft(Repository *repository, const Parent *parent) {
    g_autoptr(GString) folders =
        git_output(repository, (GitOptions){0}, WORDS("ls-tree", "-rdz", parent->tree));
    if (!folders)
        return NULL;
    g_autoptr(GHashTable) entries = NULL;
    g_autoptr(GHashTable) vetted = NULL;
    g_autoptr(GString) files = g_string_new(NULL);
    EACH_RECORD (record, folders) {
        if (!g_str_has_prefix(record, "160000"))
            continue;
        if (!entries) {
            entries = read_entries(repository, parent->tree, &parent->remote);
            vetted = read_entries(repository, parent->vetted, &parent->remote);
        }
        if (!repository->action->error)
            add_files(files, repository, parent,
                      g_hash_table_find(entries, is_at, strchr(record, '\t') + 1), vetted, record);
    }
    return repository->action->error ? NULL : tree_with(repository, parent->tree, files);
}

static Remote own_remote(const Repository *repository) {
    return (Remote){.owner = repository->action->owner, .repo = repository->action->repo};
}

char *submodules_graft(Repository *repository, const char *tree) {
    return graft(repository, &(Parent){tree, argument_text(repository->action, "base"),
                                       own_remote(repository), "", 0});
}

const char *submodules_newer(Repository *repository, const char *path, const char *one,
                             const char *other, const char **why) {
    Remote own = own_remote(repository);
    g_autoptr(GHashTable) entries =
        read_entries(repository, argument_text(repository->action, "base"), &own);
    Entry *entry = g_hash_table_find(entries, is_at, (char *)path);
    if (entry)
        entry->remote.anonymous = is_from_fork(repository->action);
    *why = fetch(repository, entry, WORDS(one, other));
    if (*why || repository->action->error)
        return NULL;
    *why = "both sides moved this submodule, and neither commit contains the other";
    if (repository_is_ancestor(repository, one, other))
        return other;
    return repository_is_ancestor(repository, other, one) ? one : NULL;
}
