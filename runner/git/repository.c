#include "git/repository.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "git/environment.h"
#include "github/access.h"
#include "json_text.h"

#define DEFAULT_SECONDS 1800
#define DEFAULT_OUTPUT_LIMIT ((size_t)512 << 20)

const char *argument_text(const Action *action, const char *name) {
    return json_text_at(action->args, name);
}

bool is_commit_id(const char *text) {
    return strlen(text) == 40 && strspn(text, "0123456789abcdef") == 40;
}

/* The token travels in git's environment, and the helper offers it to this one server alone. */
static char **with_remote(char **environment, Action *action) {
    g_autofree char *token = github_token(action);
    g_autofree char *url = token ? github_clone_url(action) : NULL;
    if (!url) {
        g_strfreev(environment);
        return NULL;
    }
    g_autofree char *server =
        g_strndup(url, strlen("https://") + strcspn(url + strlen("https://"), "/"));
    g_autofree char *helper = g_strdup_printf("credential.%s.helper", server);
    environment = git_environment_configure(environment, "remote.origin.url", url);
    environment = git_environment_configure(
        environment, helper,
        "!f() { printf 'username=x-access-token\\npassword=%s\\n' \"$SHIP_GIT_TOKEN\"; }; f");
    environment = g_environ_setenv(environment, "SHIP_GIT_TOKEN", token, TRUE);
    return environment_inherit(environment, WORDS("https_proxy", "HTTPS_PROXY", "http_proxy",
                                                  "no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY",
                                                  "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"));
}

static char **environment_for(Repository *repository, const GitOptions *options) {
    char **environment =
        options->environment ? g_strdupv((char **)options->environment) : git_environment();
    environment = g_environ_setenv(environment, "GIT_DIR",
                                   options->git_dir ? options->git_dir : repository->git_dir, TRUE);
    if (options->work_tree)
        environment = g_environ_setenv(environment, "GIT_WORK_TREE", options->work_tree, TRUE);
    if (options->index)
        environment = g_environ_setenv(environment, "GIT_INDEX_FILE", options->index, TRUE);
    return options->remote ? with_remote(environment, repository->action) : environment;
}

static void fail_in_git(Action *action, const char *verb, int code, const GString *err) {
    g_autofree char *message = g_strstrip(g_utf8_make_valid(err->str, (gssize)err->len));
    if (code == PROCESS_FAILED && action_cancelled(action))
        action_fail(action, "released", "git %s was cancelled", verb);
    else if (*message)
        action_fail(action, "git", "%s", message);
    else
        action_fail(action, "git", "git %s exited with %d", verb, code);
    json_object_set_new(action->error, "request", json_string(verb));
}

static bool shows_damage(const char *complaint) {
    return g_regex_match_simple("^(error|fatal): (bad (tree )?object|index file|.*is corrupt|"
                                "packfile|wrong index|inflate|unable to read (tree|sha1))",
                                complaint, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

GString *git_output(Repository *repository, GitOptions options, const char *const *words) {
    g_auto(GStrv) environment = environment_for(repository, &options);
    if (!environment)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, options.jail);
    g_strv_builder_add(builder, "git");
    words_add(builder, words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    Invocation command = {.argv = (const char *const *)argv,
                          .environment = (const char *const *)environment,
                          .directory = options.work_tree ? options.work_tree : "/",
                          .input = options.input ? options.input->str : NULL,
                          .input_length = options.input ? options.input->len : 0};
    ProcessLimits limits = {
        .cancel_fd = repository->ignores_cancel ? 0 : repository->action->cancel_fd,
        .seconds = options.seconds ? options.seconds : DEFAULT_SECONDS,
        .output_bytes = options.output_limit ? options.output_limit : DEFAULT_OUTPUT_LIMIT};
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    int code = process_run(&command, limits, out, err);
    while (options.remote && code != 0 && strstr(err->str, "error: 403")) {
        Action *action = repository->action;
        int wait = github_token_retry_wait(action);
        if (wait == 0)
            break;
        if (!action_sleep(action, wait) || (*action->lease && !action_confirm(action)))
            return NULL;
        code = process_run(&command, limits, g_string_truncate(out, 0), g_string_truncate(err, 0));
    }
    if (options.code)
        *options.code = code;
    if (code == 0 || (options.code && (code == 1 || code == PROCESS_TOO_MUCH_OUTPUT)))
        return g_steal_pointer(&out);
    fail_in_git(repository->action, words[0], code, err);
    if (!options.jail && shows_damage(err->str))
        desk_condemn(&repository->desk);
    return NULL;
}

char *git_line(Repository *repository, GitOptions options, const char *const *words) {
    g_autoptr(GString) out = git_output(repository, options, words);
    return out ? g_strndup(out->str, strcspn(out->str, "\n")) : NULL;
}

char **git_list(Repository *repository, GitOptions options, const char *separator,
                const char *const *words) {
    g_autoptr(GString) out = git_output(repository, options, words);
    return out ? g_strsplit(g_strchomp(out->str), separator, -1) : NULL;
}

bool git_run(Repository *repository, GitOptions options, const char *const *words) {
    g_autoptr(GString) out = git_output(repository, options, words);
    return out != NULL;
}

/* The least that git takes for a repository. HEAD comes last, as the sign that it is whole. */
static bool lay_out(Action *action, const char *git_dir) {
    g_autofree char *head = g_build_filename(git_dir, "HEAD", NULL);
    return access(head, F_OK) == 0 ||
           (cache_make_folder(action, git_dir, "objects/pack") &&
            cache_make_folder(action, git_dir, "refs") &&
            cache_write(action, git_dir, "HEAD", "ref: refs/heads/unborn\n"));
}

static int lock_mirror(Repository *repository) {
    g_autofree char *path = g_build_filename(repository->desk.repository, "mirror.lock", NULL);
    return cache_lock(repository->action, path, LOCK_EX);
}

Repository *repository_open(Action *action, const char *pool) {
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    repository->action = action;
    repository->published = g_string_new(NULL);
    if (!desk_take(&repository->desk, action, pool))
        return NULL;
    repository->mirror = g_build_filename(repository->desk.repository, "mirror.git", NULL);
    repository->git_dir = g_build_filename(repository->desk.scratch, "git", NULL);
    g_autofree char *borrowed = g_strconcat(repository->mirror, "/objects\n", NULL);
    if (!cache_make_folder(action, repository->mirror, "objects") ||
        !lay_out(action, repository->git_dir) ||
        !cache_write(action, repository->git_dir, "objects/info/alternates", borrowed))
        return NULL;
    return g_steal_pointer(&repository);
}

void repository_close(Repository *repository) {
    desk_leave(&repository->desk);
    g_free(repository->mirror);
    g_free(repository->git_dir);
    g_string_free(repository->published, TRUE);
    g_free(repository);
}

/*
 * A refspec on a line for each commit that is missing. The refs only tell GitHub what the mirror
 * has, so they are named by the id's first byte, which bounds their number.
 */
static GString *missing_commits(Repository *repository, const char *const *commits) {
    g_autoptr(GString) ids = g_string_new(NULL);
    for (; *commits; commits++) {
        if (!is_commit_id(*commits)) {
            action_fail(repository->action, "runner", "\"%s\" is not a commit id.", *commits);
            return NULL;
        }
        if (!strstr(ids->str, *commits))
            g_string_append_printf(ids, "%s\n", *commits);
    }
    g_autoptr(GString) found =
        git_output(repository, (GitOptions){.input = ids}, WORDS("cat-file", "--batch-check"));
    if (!found)
        return NULL;
    GString *refspecs = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(found->str, "\n", -1);
    for (int i = 0; lines[i]; i++)
        if (g_str_has_suffix(lines[i], " missing"))
            g_string_append_printf(refspecs, "+%.40s:refs/tips/%.2s-%d\n", lines[i], lines[i], i);
    return refspecs;
}

/* Only the holder of the mirror's lock fetches, so these were left by one who was killed. */
static void remove_leftovers(const char *mirror, const char *name, const char *pattern) {
    g_autofree char *path = g_build_filename(mirror, name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, entry, NULL);
        if (g_pattern_match_simple(pattern, entry))
            unlink(file);
    }
}

static bool fetch_locked(Repository *repository, const char *const *commits) {
    g_autoptr(GString) refspecs = missing_commits(repository, commits);
    if (!refspecs || !refspecs->len)
        return refspecs != NULL;
    g_autofree char *tips = g_build_filename(repository->mirror, "refs/tips", NULL);
    repository->desk.grew |= access(tips, F_OK) != 0;
    remove_leftovers(repository->mirror, "refs/tips", "*.lock");
    remove_leftovers(repository->mirror, "objects/pack", "*.keep");
    remove_leftovers(repository->mirror, "objects/pack", "tmp_*");
    return lay_out(repository->action, repository->mirror) &&
           git_run(repository,
                   (GitOptions){.git_dir = repository->mirror, .remote = true, .input = refspecs},
                   WORDS("fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                         "--no-recurse-submodules", "--stdin", "origin"));
}

bool repository_fetch(Repository *repository, const char *const *commits) {
    g_autoptr(GString) missing = missing_commits(repository, commits);
    if (!missing || !missing->len)
        return missing != NULL;
    int lock = lock_mirror(repository);
    if (lock < 0)
        return false;
    bool fetched = fetch_locked(repository, commits);
    close(lock);
    return fetched;
}

bool repository_forgive_missing(Repository *repository) {
    if (!strstr(json_text_at(repository->action->error, "message"), "not our ref"))
        return false;
    g_clear_pointer(&repository->action->error, json_decref);
    return true;
}

void repository_note_published(Repository *repository, const char *commit) {
    g_string_append_printf(repository->published, "^%s\n", commit);
}

GString *repository_unpublished(const Repository *repository, const char *revision) {
    GString *range = g_string_new(repository->published->str);
    g_string_append_printf(range, "%s\n", revision);
    return range;
}

char *repository_remote_tip(Repository *repository, const char *branch) {
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    g_autoptr(GString) refs = git_output(repository, (GitOptions){.remote = true},
                                         WORDS("ls-remote", "--heads", "origin", ref));
    if (!refs)
        return NULL;
    /* ls-remote also lists longer names that end in this one. */
    g_autofree char *ending = g_strconcat("\t", ref, "\n", NULL);
    const char *match = strstr(refs->str, ending);
    return match && match - refs->str >= 40 ? g_strndup(match - 40, 40) : g_strdup("");
}

GString *repository_file(Repository *repository, const char *tree, const char *path, size_t bytes) {
    static const char header[] = "blob\n";
    int code;
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "%s:%s\n", tree, path);
    g_autoptr(GString) reply = git_output(
        repository,
        (GitOptions){.input = request, .output_limit = bytes + sizeof header, .code = &code},
        WORDS("cat-file", "--batch=%(objecttype)", "--follow-symlinks"));
    if (!reply || !g_str_has_prefix(reply->str, header))
        return NULL;
    g_string_truncate(reply, reply->len - 1);
    return g_string_erase(g_steal_pointer(&reply), 0, strlen(header));
}

bool repository_is_ancestor(Repository *repository, const char *ancestor, const char *commit) {
    int code;
    return git_run(repository, (GitOptions){.code = &code},
                   WORDS("merge-base", "--is-ancestor", ancestor, commit)) &&
           code == 0;
}

bool repository_name_commits(Repository *repository, const char *branch, const char *head,
                             const char *base_branch, const char *base) {
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    g_autofree char *base_ref = g_strconcat("refs/remotes/origin/", base_branch, NULL);
    return git_run(repository, (GitOptions){0}, WORDS("update-ref", ref, head)) &&
           git_run(repository, (GitOptions){0}, WORDS("update-ref", base_ref, base)) &&
           git_run(repository, (GitOptions){0}, WORDS("symbolic-ref", "HEAD", ref));
}
