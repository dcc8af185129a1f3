#include "git/attest.h"

#include <string.h>

#include "github/client.h"
#include "json_text.h"

/* Small text goes inside its tree's request, since GitHub allows only about one write a second. */
#define MAX_INLINE_BYTES 262144
#define MAX_DEPTH 100

typedef struct Upload {
    Repository *repository;
    GHashTable *lacking; /* the ids of objects that GitHub has yet to get */
} Upload;

/* An id is the content's hash, so the same id shows that GitHub holds exactly the same. */
static bool create(Action *action, const char *path, json_t *body, const char *id) {
    json_auto_t *made = github_write(action, "POST", body, "git/%s", path);
    if (made && !g_str_equal(json_text_at(made, "sha"), id))
        action_fail(action, "runner",
                    "GitHub's API changed the files that it was to sign, as it does if a name is "
                    "not UTF-8. Set SHIP_SIGNING_KEY, so that the runner signs them itself.");
    return !action->error;
}

static bool send_blob(const Upload *upload, json_t *entry, const char *id) {
    g_autoptr(GString) bytes =
        git_output(upload->repository, (GitOptions){0}, WORDS("cat-file", "blob", id));
    if (!bytes)
        return false;
    if (bytes->len && bytes->len <= MAX_INLINE_BYTES &&
        g_utf8_validate_len(bytes->str, bytes->len, NULL)) {
        json_object_del(entry, "sha");
        return json_object_set_new(entry, "content", json_string(bytes->str)) == 0;
    }
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes->str, bytes->len);
    g_hash_table_remove(upload->lacking, id);
    return create(upload->repository->action, "blobs",
                  json_pack("{ssss}", "encoding", "base64", "content", base64), id);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool send_tree(const Upload *upload, const char *id, int depth) {
    Action *action = upload->repository->action;
    if (!g_hash_table_remove(upload->lacking, id))
        return true;
    if (depth == MAX_DEPTH)
        return action_fail(action, "runner", "Folders nest more than %d deep.", MAX_DEPTH);
    g_autoptr(GString) listing =
        git_output(upload->repository, (GitOptions){0}, WORDS("ls-tree", "-z", id));
    if (!listing)
        return false;
    json_auto_t *entries = json_array();
    EACH_RECORD (record, listing) {
        g_auto(GStrv) fields = g_strsplit_set(record, " \t", 4);
        const char *type = fields[1];
        const char *object = fields[2];
        json_t *entry = json_pack("{ssssssso}", "mode", fields[0], "type", type, "sha", object,
                                  "path", json_string_from_bytes(fields[3], strlen(fields[3])));
        json_array_append_new(entries, entry);
        if (g_hash_table_contains(upload->lacking, object) &&
            !(g_str_equal(type, "tree") ? send_tree(upload, object, depth + 1)
                                        : send_blob(upload, entry, object)))
            return false;
    }
    return create(action, "trees", json_pack("{sO}", "tree", entries), id);
}

static bool send_objects(Repository *repository, const Draft *draft, const char *parent) {
    /* rev-list leaves out the parents' files only when it starts from a commit. */
    g_autofree char *local = commit_make(repository, draft, parent);
    g_auto(GStrv) ids = local ? git_list(repository, (GitOptions){0}, "\n",
                                         WORDS("rev-list", "--objects", "--no-object-names", local,
                                               "--not", parent, draft->merged))
                              : NULL;
    g_autoptr(GHashTable) lacking = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **id = ids; id && *id; id++)
        g_hash_table_add(lacking, *id);
    return ids && send_tree(&(Upload){repository, lacking}, draft->tree, 0);
}

char *attest_commit(Repository *repository, const Draft *draft, const char *parent) {
    Action *action = repository->action;
    Author author;
    if (!author_of_credential(action, &author) || !send_objects(repository, draft, parent))
        return NULL;
    /* GitHub signs only if the request names no author, committer or signature. */
    g_autofree char *message = commit_message(action, draft->message, &author);
    json_auto_t *made = github_write(action, "POST",
                                     json_pack("{sssss[ss*]}", "message", message, "tree",
                                               draft->tree, "parents", parent, draft->merged),
                                     "git/commits");
    if (!made)
        return NULL;
    if (!json_is_true(json_at(made, "verification.verified"))) {
        action_fail(action, "runner",
                    "GitHub did not sign the commit (%s), so it was not pushed. Set "
                    "SHIP_SIGNING_KEY, so that the runner signs it itself.",
                    json_text_at(made, "verification.reason"));
        return NULL;
    }
    const char *id = json_text_at(made, "sha");
    return repository_fetch(repository, WORDS(id)) ? g_strdup(id) : NULL;
}
