#include "git/lfs.h"

#include <string.h>
#include <unistd.h>

#include "git/environment.h"
#include "json_text.h"

#define HASH_LENGTH 64
#define MAX_CONFIG_BYTES 65536
#define NOT_INSTALLED "the runner lacks git-lfs (apt install git-lfs)"

static bool is_installed(void) {
    g_autofree char *path = g_find_program_in_path("git-lfs");
    return path != NULL;
}

bool lfs_consider(Repository *repository, const char *tree) {
    g_autoptr(GString) config = repository_file(repository, tree, ".lfsconfig", MAX_CONFIG_BYTES);
    if (config && g_regex_match_simple("^\\s*(\\[.*\\]\\s*)?(lfs)?(push)?url\\s*=", config->str,
                                       G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0))
        repository->without_lfs = ".lfsconfig names a server of its own, which ship does not use";
    else if (!is_installed())
        repository->without_lfs = NOT_INSTALLED;
    return !repository->action->error;
}

static char **with_filter(char **environment) {
    environment =
        git_environment_configure(environment, "filter.lfs.process", "git-lfs filter-process");
    return git_environment_configure(environment, "filter.lfs.required", "true");
}

char **lfs_cleaning_environment(const Repository *repository) {
    return repository->without_lfs ? git_environment() : with_filter(git_environment());
}

static char **transfer_environment(const Repository *repository, const Remote *fork) {
    g_autofree char *storage = g_build_filename(repository->mirror, "lfs", NULL);
    char **environment = git_environment_configure(git_environment(), "lfs.storage", storage);
    environment = git_environment_configure(environment, "lfs.locksverify", "false");
    environment = git_environment_configure(environment, "lfs.transfer.maxretries", "2");
    return remote_lfs_environment(with_filter(environment), repository->action, fork);
}

/* Words an outage as git itself does, so that the extension knows it for one. */
static bool is_outage(Action *action) {
    g_autofree char *message = g_strdup(json_text_at(action->error, "message"));
    if (!g_regex_match_simple("server error|dial tcp|connection re|timeout|rate limit|: EOF",
                              message, G_REGEX_CASELESS, 0))
        return false;
    action_fail(action, "git", "unable to access Git LFS: %s", message);
    return true;
}

bool lfs_check_out(Repository *repository, GitOptions options, const char *const *words,
                   bool *is_whole) {
    g_auto(GStrv) environment = transfer_environment(repository, NULL);
    options.environment = (const char *const *)environment;
    if (!environment || git_run(repository, options, words))
        return environment != NULL;
    if (is_outage(repository->action) ||
        !repository_forgive(repository, "smudge filter lfs failed"))
        return false;
    *is_whole = false;
    repository_note_lacking(
        repository, NULL, "GitHub did not provide some Git LFS files, which are left as pointers");
    environment = git_environment_configure(environment, "lfs.skipdownloaderrors", "true");
    options.environment = (const char *const *)environment;
    return git_run(repository, options, words);
}

bool lfs_fetch(Repository *repository, const char *blob) {
    int code;
    g_auto(GStrv) environment = transfer_environment(repository, NULL);
    g_autoptr(GString) pointer =
        environment ? git_output(repository, (GitOptions){0}, WORDS("cat-file", "blob", blob))
                    : NULL;
    /* The object is stored before it is printed, so its bytes need not be read. */
    GitOptions options = {.environment = (const char *const *)environment,
                          .input = pointer,
                          .output_limit = 1,
                          .code = &code};
    return pointer &&
           (git_run(repository, options, WORDS("lfs", "smudge")) ||
            (!is_outage(repository->action) && repository_forgive(repository, "Smudge")));
}

static char *object_path(const char *git_dir, const char *hash) {
    return g_strdup_printf("%s/lfs/objects/%.2s/%.2s/%s", git_dir, hash, hash + 2, hash);
}

/* Hash -> path, for each pointer whose object is here. One that is not here was not made here. */
static GHashTable *objects_named(const Repository *repository, const GString *content) {
    static const char start[] = "\n" LFS_POINTER_START "oid sha256:";
    GHashTable *objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *end = content->str + content->len;
    for (const char *at = content->str; (at = memmem(at, end - at, start, strlen(start)));) {
        at += strlen(start);
        if (strspn(at, "0123456789abcdef") != HASH_LENGTH)
            continue;
        g_autofree char *hash = g_strndup(at, HASH_LENGTH);
        for (const char *const *store = WORDS(repository->mirror, repository->git_dir); *store;
             store++) {
            g_autofree char *path = object_path(*store, hash);
            if (access(path, F_OK) == 0)
                g_hash_table_insert(objects, g_strdup(hash), g_steal_pointer(&path));
        }
    }
    return objects;
}

char *lfs_pack(Repository *repository, const GString *content) {
    g_autoptr(GHashTable) objects = objects_named(repository, content);
    g_autoptr(GList) paths = g_hash_table_get_values(objects);
    g_autoptr(GString) entries = g_string_new(NULL);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *blob = git_line(repository, (GitOptions){0},
                                         WORDS("hash-object", "-w", "--no-filters", path->data));
        if (!blob)
            return NULL;
        g_string_append_printf(entries, "100644 blob %s\t%s\n", blob, strrchr(path->data, '/') + 1);
    }
    return paths ? git_line(repository, (GitOptions){.input = entries}, WORDS("mktree"))
                 : g_strdup("");
}

bool lfs_unpack(Repository *repository, const char *tree) {
    g_auto(GStrv) blobs =
        git_list(repository, (GitOptions){0}, "\n", WORDS("ls-tree", "--object-only", tree));
    for (char **blob = blobs; blob && *blob; blob++) {
        g_autoptr(GString) bytes =
            git_output(repository, (GitOptions){0}, WORDS("cat-file", "blob", *blob));
        if (!bytes)
            return false;
        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
        g_autofree char *path = object_path(repository->mirror, hash);
        if (!cache_write_whole(repository->action, path, bytes->str, bytes->len))
            return false;
    }
    return blobs != NULL;
}

bool lfs_upload(Repository *repository, const GString *content) {
    Action *action = repository->action;
    g_autoptr(GHashTable) objects = objects_named(repository, content);
    if (!g_hash_table_size(objects))
        return true;
    if (!is_installed())
        return action_fail(action, "runner",
                           "The commit has Git LFS files, and " NOT_INSTALLED ".");
    g_autofree const char **hashes = (const char **)g_hash_table_get_keys_as_array(objects, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, WORDS("lfs", "push", "--object-id", "origin"));
    words_add(builder, hashes);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = transfer_environment(repository, repository->fork);
    if (!environment || !action_confirm(action))
        return false;
    if (!git_run(repository, (GitOptions){.environment = (const char *const *)environment},
                 (const char *const *)words))
        is_outage(action);
    return !action->error;
}
