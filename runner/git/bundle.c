#include "git/bundle.h"

#include <string.h>

#include "git/lfs.h"
#include "secrets.h"

#define MAX_BUNDLE_MB 16
#define MAX_CONTENT_MB 128
#define LFS_REF "refs/ship/lfs"

static GString *bounded_output(Repository *repository, const GString *input, int megabytes,
                               const char *const *words) {
    int code;
    g_autoptr(GString) out = git_output(
        repository,
        (GitOptions){.input = input, .output_limit = (size_t)megabytes << 20, .code = &code},
        words);
    if (!out || code == 0)
        return g_steal_pointer(&out);
    if (code == PROCESS_TOO_MUCH_OUTPUT)
        action_fail(repository->action, "runner",
                    "The change is too large to push: the limit is %d MiB, or %d MiB compressed.",
                    MAX_CONTENT_MB, MAX_BUNDLE_MB);
    else
        action_fail(repository->action, "git", "git %s failed.", words[0]);
    return NULL;
}

static GString *content_of(Repository *repository, const GString *range) {
    g_autoptr(GString) objects =
        git_output(repository, (GitOptions){.input = range},
                   WORDS("rev-list", "--objects", "--no-object-names", "--stdin"));
    return objects
               ? bounded_output(repository, objects, MAX_CONTENT_MB, WORDS("cat-file", "--batch"))
               : NULL;
}

/* Reads the new objects themselves, because a diff does not show binary files. */
static GString *content_free_of_secrets(Repository *repository, const GString *range) {
    g_autoptr(GString) content = content_of(repository, range);
    if (!content || !secrets_appear_in(content->str, content->len))
        return g_steal_pointer(&content);
    action_fail(repository->action, "runner",
                "The change holds one of the runner's secrets, so it was not committed.");
    return NULL;
}

static bool add_lfs_objects(Repository *repository, GString *range, const GString *content) {
    g_autofree char *tree = lfs_pack(repository, content);
    if (!tree || !*tree)
        return tree != NULL;
    if (!git_run(repository, (GitOptions){0}, WORDS("update-ref", LFS_REF, tree)))
        return false;
    g_autoptr(GString) with_objects =
        content_free_of_secrets(repository, g_string_append(range, LFS_REF "\n"));
    return with_objects != NULL;
}

bool bundle_into(json_t *result, Repository *repository, const char *commit) {
    if (!git_run(repository, (GitOptions){0}, WORDS("update-ref", "refs/ship/new", commit)))
        return false;
    g_autoptr(GString) range = repository_unpublished(repository, "refs/ship/new");
    g_autoptr(GString) content = content_free_of_secrets(repository, range);
    if (!content || !add_lfs_objects(repository, range, content))
        return false;

    g_autoptr(GString) bundle = bounded_output(repository, range, MAX_BUNDLE_MB,
                                               WORDS("bundle", "create", "-q", "-", "--stdin"));
    if (!bundle)
        return false;
    g_autofree char *base64 = g_base64_encode((const guchar *)bundle->str, bundle->len);
    json_object_set_new(result, "commit", json_string(commit));
    json_object_set_new(result, "bundle", json_string(base64));
    return true;
}

/* A bundle's header ends at a blank line, and has "-ID subject" for each commit that it needs. */
static char **prerequisites(const GString *bundle) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *end = strchr(bundle->str, '\n'); end && end[1] != '\n';
         end = strchr(end + 1, '\n')) {
        g_autofree char *id = end[1] == '-' ? g_strndup(end + 2, 40) : NULL;
        if (id)
            g_strv_builder_add(builder, id);
    }
    return g_strv_builder_end(builder);
}

bool bundle_take(Repository *repository, const char *base64) {
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(base64, &length);
    g_autoptr(GString) bundle = g_string_new_len((const char *)bytes, (gssize)length);
    g_auto(GStrv) needed = prerequisites(bundle);
    for (char **commit = needed; *commit; commit++)
        repository_note_published(repository, *commit);
    if (!repository_fetch(repository, (const char *const *)needed))
        return false;
    g_autoptr(GString) refs = git_output(repository, (GitOptions){.input = bundle},
                                         WORDS("bundle", "unbundle", "/dev/stdin"));
    const char *lfs = refs ? strstr(refs->str, " " LFS_REF "\n") : NULL;
    if (!lfs)
        return refs != NULL;
    g_autofree char *tree = g_strndup(lfs - 40, 40);
    repository->has_lfs_objects = true;
    return lfs_unpack(repository, tree);
}

bool bundle_upload_lfs(Repository *repository, const char *commit) {
    if (!repository->has_lfs_objects)
        return true;
    g_autoptr(GString) range = repository_unpublished(repository, commit);
    g_autoptr(GString) content = content_of(repository, range);
    return content && lfs_upload(repository, content);
}
