/* Any other CI system, through commands that the operator names. */
#include <sysexits.h>

#include "ci/link.h"
#include "ci/source.h"
#include "github/client.h"
#include "json_text.h"
#include "process.h"
#include "secrets.h"

#define LOG_COMMAND "SHIP_CI_LOG_COMMAND"
#define RERUN_COMMAND "SHIP_CI_RERUN_COMMAND"
#define LOG_SECONDS 120
#define RERUN_SECONDS 30
#define MAX_OUTPUT_BYTES ((size_t)64 << 20)

static bool claims(const char *url) {
    g_autofree char *site = link_setting("SHIP_CI_URL", "");
    return link_is_under(url, site);
}

/* The check's words reach the command only as variables, and the runner's own secrets not at all.
 */
static char **environment_for(const CiCheck *check) {
    g_autofree char *repository = g_strconcat(check->action->owner, "/", check->action->repo, NULL);
    const char *const given[][2] = {{"PATH", g_getenv("PATH")},
                                    {"HOME", g_getenv("HOME")},
                                    {"SHIP_CI_TOKEN", secret_from_environment("SHIP_CI_TOKEN")},
                                    {"SHIP_CHECK_NAME", check->name},
                                    {"SHIP_CHECK_URL", check->url},
                                    {"SHIP_CHECK_COMMIT", check->sha},
                                    {"SHIP_CHECK_REPO", repository}};
    char **environment = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1])
            environment = g_environ_setenv(environment, given[i][0], given[i][1], TRUE);
    return environment;
}

/* A command that is not `repeatable` is never cancelled, since nobody would know what it had done.
 */
static bool run(const CiCheck *check, const char *variable, bool repeatable, GString *out) {
    if (!ci_is_set(variable)) {
        ci_fail(check->action, 400, "%s is not set on the runner", variable);
        return false;
    }
    g_auto(GStrv) environment = environment_for(check);
    g_autoptr(GString) err = g_string_new(NULL);
    int code =
        process_run(&(Invocation){.argv = WORDS("/bin/sh", "-c", g_getenv(variable)),
                                  .environment = (const char *const *)environment},
                    (ProcessLimits){repeatable ? MAX(check->action->cancel_fd, 0) : 0,
                                    repeatable ? LOG_SECONDS : RERUN_SECONDS, MAX_OUTPUT_BYTES},
                    out, err);
    if (code != 0)
        ci_fail(check->action,
                code == EX_TEMPFAIL || (repeatable && code == PROCESS_FAILED) ? 503 : 400,
                "%s failed (%d): %.300s", variable, code, g_strstrip(err->str));
    return code == 0;
}

/* Newest first. A system reports either by statuses or by check runs. */
static json_t *results_of(const CiCheck *check) {
    g_autofree char *sha = github_escape(check->sha);
    g_autofree char *name = github_escape(check->name);
    json_auto_t *statuses = github_list(check->action, NULL, "commits/%s/statuses", sha);
    if (!statuses)
        return NULL;
    json_auto_t *own = json_array();
    size_t index;
    json_t *status;
    json_array_foreach (statuses, index, status)
        if (g_str_equal(json_text_at(status, "context"), check->name))
            json_array_append(own, status);
    return json_array_size(own) > 0
               ? json_incref(own)
               : github_list(check->action, "check_runs",
                             "commits/%s/check-runs?filter=all&check_name=%s", sha, name);
}

/* Only GitHub's record shows the attempts, and it may not show a re-run until that has started. */
static json_t *describe(const CiCheck *check) {
    json_auto_t *results = results_of(check);
    if (!results)
        return NULL;
    const json_t *newest = NULL;
    bool is_red = false;
    int attempts = 0;
    size_t index;
    const json_t *result;
    json_array_foreach (results, index, result) {
        const char *end = json_text_at(result, json_at(result, "state") ? "state" : "conclusion");
        bool red = !g_strv_contains(WORDS("", "pending", "success", "neutral", "skipped"), end);
        attempts += red;
        if (json_integer_at(result, "id") > json_integer_at(newest, "id")) {
            newest = result;
            is_red = red;
        }
    }
    g_autofree char *id = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_at(newest, "id"));
    json_t *build = build_new(id, MAX(attempts, 1), is_red);
    if (is_red && ci_is_set(LOG_COMMAND))
        build_add_job(build, id, "red");
    if (!ci_is_set(RERUN_COMMAND))
        json_object_del(build, "run");
    json_object_set_new(build, "replaced", json_boolean(!is_red));
    json_object_set_new(build, "blind", json_true());
    return build;
}

static bool read_log(const CiCheck *check, const LogRequest *request) {
    g_autoptr(GString) log = g_string_new(NULL);
    return run(check, LOG_COMMAND, true, log) &&
           request->sink(log->str, log->len, request->context);
}

static bool rerun(const CiCheck *check, const json_t *build G_GNUC_UNUSED) {
    g_autoptr(GString) ignored = g_string_new(NULL);
    return action_confirm(check->action) && run(check, RERUN_COMMAND, false, ignored);
}

static char *examine(Action *action G_GNUC_UNUSED) {
    g_autofree char *site = link_setting("SHIP_CI_URL", "");
    return *site ? g_strdup_printf("Checks that link to %s use your commands.", site) : NULL;
}

const CiSource command_source = {"ci command", claims, describe, read_log, rerun, examine};
