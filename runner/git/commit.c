#include "git/commit.h"

#include <stdio.h>
#include <string.h>

#include "git/environment.h"
#include "git/git.h"
#include "secrets.h"

#define MAX_BUNDLE_MB 16
#define MAX_CONTENT_MB 128

static const char *author_name(void) {
    return text_from_environment("SHIP_GIT_NAME", "ship");
}

static const char *author_email(void) {
    return text_from_environment("SHIP_GIT_EMAIL", "ship@ship.invalid");
}

static const char *signing_key(void) {
    return text_from_environment("SHIP_SIGNING_KEY", NULL);
}

bool git_signs_commits(void) {
    return signing_key() != NULL;
}

static bool signs_off(void) {
    return g_regex_match_simple("^\\s*(1|y|yes|true|on)\\s*$",
                                text_from_environment("SHIP_SIGN_OFF", ""), G_REGEX_CASELESS, 0);
}

/* A path names an SSH key; anything else is a GPG key's id. */
static char **with_signing(char **environment, const char *key) {
    bool is_ssh = strchr(key, '/') || g_file_test(key, G_FILE_TEST_IS_REGULAR);
    g_autofree char *name = is_ssh ? g_canonicalize_filename(key, NULL) : g_strdup(key);
    g_autofree char *keyring = g_build_filename(g_get_home_dir(), ".gnupg", NULL);
    environment = git_environment_configure(environment, "gpg.format", is_ssh ? "ssh" : "openpgp");
    environment = git_environment_configure(environment, "user.signingKey", name);
    environment = g_environ_setenv(environment, "GNUPGHOME", keyring, TRUE);
    return environment_inherit(environment, WORDS("GNUPGHOME", "SSH_AUTH_SOCK", "TMPDIR"));
}

static char **author_environment(void) {
    char **environment = git_environment_configure(git_environment(), "user.name", author_name());
    environment = git_environment_configure(environment, "user.email", author_email());
    return signing_key() ? with_signing(environment, signing_key()) : environment;
}

static char *make_commit(Repository *repository, const char *tree, bool is_merge) {
    const Action *action = repository->action;
    g_autofree char *text = g_strstrip(secrets_redact(argument_text(action, "message")));
    g_autoptr(GString) message = g_string_new(text);
    g_string_append_c(message, '\n');
    if (signs_off()) {
        bool has_trailers = g_regex_match_simple("\\n\\n([\\w-]+: .*\\n)+\\z", message->str, 0, 0);
        g_string_append_printf(message, "%sSigned-off-by: %s <%s>\n", has_trailers ? "" : "\n",
                               author_name(), author_email());
    }
    g_auto(GStrv) environment = author_environment();
    return git_line(repository,
                    (GitOptions){.environment = (const char *const *)environment,
                                 .input = message,
                                 .seconds = 60},
                    WORDS("commit-tree", signing_key() ? "--gpg-sign" : "--no-gpg-sign", tree, "-p",
                          argument_text(action, "head"), is_merge ? "-p" : NULL,
                          argument_text(action, "base")));
}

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

/* Reads the new objects themselves, because a diff does not show binary files. */
static bool is_free_of_secrets(Repository *repository, const GString *range) {
    g_autoptr(GString) objects =
        git_output(repository, (GitOptions){.input = range},
                   WORDS("rev-list", "--objects", "--no-object-names", "--stdin"));
    g_autoptr(GString) content =
        objects ? bounded_output(repository, objects, MAX_CONTENT_MB, WORDS("cat-file", "--batch"))
                : NULL;
    if (!content)
        return false;
    if (!secrets_appear_in(content->str, content->len))
        return true;
    action_fail(repository->action, "runner",
                "The change holds one of the runner's secrets, so it was not committed.");
    return false;
}

bool commit_into(json_t *result, Repository *repository, const char *tree, bool is_merge) {
    g_autofree char *commit = make_commit(repository, tree, is_merge);
    if (!commit ||
        !git_run(repository, (GitOptions){0}, WORDS("update-ref", "refs/ship/new", commit)))
        return false;
    g_autoptr(GString) range = g_string_new("refs/ship/new\n");
    g_string_append_printf(range, "^%s\n", argument_text(repository->action, "head"));
    if (is_merge)
        g_string_append_printf(range, "^%s\n", argument_text(repository->action, "base"));
    if (!is_free_of_secrets(repository, range))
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

bool commit_unbundle(Repository *repository, const char *base64) {
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(base64, &length);
    g_autoptr(GString) bundle = g_string_new_len((const char *)bytes, (gssize)length);
    g_auto(GStrv) needed = prerequisites(bundle);
    return repository_fetch(repository, (const char *const *)needed) &&
           git_run(repository, (GitOptions){.input = bundle},
                   WORDS("bundle", "unbundle", "/dev/stdin"));
}

static char *check_version(void) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    if (process_run(&(Invocation){.argv = WORDS("git", "version")},
                    (ProcessLimits){.seconds = 10, .output_bytes = 4096}, out, err) != 0)
        return g_strdup("git is not on PATH. Install git 2.38 or later.");
    if (strverscmp(out->str, "git version 2.38") < 0)
        return g_strdup_printf("This is %s, which cannot merge without a work tree. Install git "
                               "2.38 or later.",
                               g_strstrip(out->str));
    return NULL;
}

char *git_check(void) {
    char *fault = check_version();
    const char *key = signing_key();
    if (!fault && key && strchr(key, '/') && !g_file_test(key, G_FILE_TEST_IS_REGULAR))
        return g_strdup_printf("SHIP_SIGNING_KEY names %s, which is not a file. Set it to the path "
                               "of an SSH key, or the id of a GPG key.",
                               key);
    return fault;
}
