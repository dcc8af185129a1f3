/* GitHub Actions: a run's jobs, their logs, and its re-run. */
#include <string.h>

#include "ci/job_log.h"
#include "github/client.h"
#include "json_text.h"

#define ID "%" JSON_INTEGER_FORMAT

bool actions_read_log(const CiCheck *check, const LogRequest *request) {
    g_autofree char *path = g_strdup_printf("actions/jobs/%s/logs", request->job);
    json_auto_t *empty = github_fetch(
        check->action,
        &(GithubRequest){.path = path, .sink = request->sink, .sink_context = request->context});
    return empty != NULL;
}

/* False if the part could not be read, and that matters. */
static bool put_optional(Action *action, json_t *object, const char *key, json_t *part) {
    return json_object_set_new(object, key, github_optional(action, part)) == 0;
}

static bool concluded(const json_t *run_or_job, const char *const *conclusions) {
    return g_strv_contains(conclusions, json_text_at(run_or_job, "conclusion"));
}

static json_t *read_annotations(Action *action, const json_t *job) {
    const char *slash = strrchr(json_text_at(job, "check_run_url"), '/');
    json_int_t check_run =
        slash ? g_ascii_strtoll(slash + 1, NULL, 10) : json_integer_at(job, "id");
    return github_list(action, NULL, "check-runs/" ID "/annotations", check_run);
}

static bool add_job_details(Action *action, json_t *entry, const json_t *job,
                            const json_t *known_jobs, int *logs_left) {
    static const char *const fine[] = {"success", "skipped", NULL};
    static const char *const failed[] = {"failure", NULL};
    if (!g_str_equal(json_text_at(job, "status"), "completed") || concluded(job, fine))
        return true;
    g_autofree char *key = g_strdup_printf(ID, json_integer_at(job, "id"));
    if (!put_optional(action, json_at(entry, "annotations"), key, read_annotations(action, job)))
        return false;
    if (!concluded(job, failed) || log_is_known(known_jobs, json_at(job, "id")))
        return true;
    if (*logs_left == 0)
        return put_optional(action, json_at(entry, "logs"), key,
                            json_pack("{s:b}", "skipped", true));
    --*logs_left;
    return put_optional(action, json_at(entry, "logs"), key,
                        cut_log(actions_read_log, &(CiCheck){.action = action}, key));
}

/* A job with continue-on-error is red although its run succeeds. */
static bool all_passed(const json_t *run, const json_t *check_runs) {
    static const char *const fine[] = {"success", "skipped", "neutral", NULL};
    for (size_t i = 0; i < json_array_size(check_runs); i++) {
        const json_t *check = json_array_get(check_runs, i);
        if (json_integer_at(check, "check_suite.id") == json_integer_at(run, "check_suite_id") &&
            !concluded(check, fine))
            return false;
    }
    return concluded(run, fine);
}

/* A log does not show where its step ran. The file is in base64, as GitHub gives it. */
static bool add_workflow(Action *action, json_t *entry, const json_t *run) {
    static const char folder[] = ".github/workflows/";
    const char *path = json_text_at(run, "path");
    if (json_object_size(json_at(entry, "logs")) == 0 || !g_str_has_prefix(path, folder))
        return true;
    g_autofree char *file = g_strndup(path, strcspn(path, "@"));
    g_autofree char *name = github_escape(file + strlen(folder));
    g_autofree char *sha = github_escape(json_text_at(run, "head_sha"));
    json_auto_t *reply =
        github_optional(action, github_get(action, "contents/%s%s?ref=%s", folder, name, sha));
    return reply &&
           json_object_set_new(entry, "workflow", json_string(json_text_at(reply, "content"))) == 0;
}

json_t *actions_describe(Action *action, json_t *run, const json_t *check_runs,
                         const json_t *known_jobs, int *logs_left) {
    if (all_passed(run, check_runs))
        return json_pack("{s:O}", "run", run);
    *logs_left = MAX(*logs_left, 1);
    json_auto_t *entry = json_pack("{s:O, s:{}, s:{}}", "run", run, "annotations", "logs");
    json_t *jobs = github_optional(action, github_list(action, "jobs",
                                                       "actions/runs/" ID "/jobs?filter=latest",
                                                       json_integer_at(run, "id")));
    if (json_object_set_new(entry, "jobs", jobs) != 0)
        return NULL;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_job_details(action, entry, json_array_get(jobs, i), known_jobs, logs_left))
            return NULL;
    return add_workflow(action, entry, run) ? json_incref(entry) : NULL;
}

json_t *actions_rerun(Action *action) {
    json_int_t id = json_integer_at(action->args, "run");
    json_auto_t *run = github_get(action, "actions/runs/" ID, id);
    if (!run)
        return NULL;
    if (!g_str_equal(json_text_at(run, "status"), "completed") ||
        json_integer_at(run, "run_attempt") != json_integer_at(action->args, "attempt"))
        return json_object();
    json_auto_t *reply =
        github_write(action, "POST", json_object(), "actions/runs/" ID "/rerun-failed-jobs", id);
    return reply ? json_object() : NULL;
}
