/* All that is known about a commit's red checks. */
#include "ci/ci.h"
#include "ci/job_log.h"
#include "github/client.h"
#include "json_text.h"
#include "process.h"

#define MAX_LOGS 30
#define MAX_ANNOTATED 30
#define ANNOTATIONS 50

typedef struct Inspector {
    CiCheck check;
    const json_t *known_jobs;
    int logs_left, annotated_left;
} Inspector;

/* Another system's trouble is a fact about that check, and fails nothing else. */
static json_t *take_trouble(Action *action) {
    return g_str_equal(json_text_at(action->error, "source"), "ci")
               ? json_pack("{s:o}", "trouble", g_steal_pointer(&action->error))
               : NULL;
}

static bool add_log(Inspector *inspector, const CiSource *source, json_t *job) {
    const CiCheck *check = &inspector->check;
    if (!job_has_log(job) || log_is_known(inspector->known_jobs, json_at(job, "id")) ||
        inspector->logs_left == 0)
        return true;
    inspector->logs_left--;
    json_t *log = cut_log(source->read_log, check, json_text_at(job, "id"));
    return json_object_update_new(job, log ? json_pack("{s:o}", "log", log)
                                           : take_trouble(check->action)) == 0;
}

static bool add_build(Inspector *inspector, json_t *red, const char *name, const char *url) {
    CiCheck *check = &inspector->check;
    check->name = json_text_at(red, name);
    check->url = json_text_at(red, url);
    const CiSource *source = source_for(check->url);
    if (!source)
        return true;
    json_t *build = source->describe(check);
    if (json_object_set_new(red, "build", build ? build : take_trouble(check->action)) != 0)
        return false;
    size_t index;
    json_t *job;
    json_array_foreach (json_at(build, "jobs"), index, job)
        if (!add_log(inspector, source, job))
            return false;
    return true;
}

static bool is_job(const json_t *entries, const json_t *check_run) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        size_t index;
        const json_t *job;
        json_array_foreach (json_at(json_array_get(entries, i), "jobs"), index, job)
            if (json_equal(json_at(job, "id"), json_at(check_run, "id")))
                return true;
    }
    return false;
}

static bool add_annotations(Inspector *inspector, json_t *check_run) {
    Action *action = inspector->check.action;
    if (json_integer_at(check_run, "output.annotations_count") == 0 ||
        inspector->annotated_left-- <= 0)
        return true;
    json_t *page = github_get(action, "check-runs/%" JSON_INTEGER_FORMAT "/annotations?per_page=%d",
                              json_integer_at(check_run, "id"), ANNOTATIONS);
    return json_object_set_new(check_run, "annotations", github_optional(action, page)) == 0;
}

static bool describe_others(Inspector *inspector, const json_t *ci) {
    size_t index;
    json_t *item;
    json_array_foreach (json_at(ci, "check_runs"), index, item)
        if (!g_strv_contains(WORDS("", "success", "skipped", "neutral"),
                             json_text_at(item, "conclusion")) &&
            !is_job(json_at(ci, "runs"), item) &&
            !(add_annotations(inspector, item) &&
              add_build(inspector, item, "name", "details_url")))
            return false;
    json_array_foreach (json_at(ci, "statuses"), index, item)
        if (g_strv_contains(WORDS("failure", "error"), json_text_at(item, "state")) &&
            !add_build(inspector, item, "context", "target_url"))
            return false;
    return true;
}

static bool has_successor(const json_t *runs, const json_t *run) {
    size_t index;
    const json_t *other;
    json_array_foreach (runs, index, other)
        if (json_equal(json_object_get(other, "workflow_id"),
                       json_object_get(run, "workflow_id")) &&
            json_equal(json_at(other, "event"), json_at(run, "event")) &&
            json_integer_at(other, "id") > json_integer_at(run, "id"))
            return true;
    return false;
}

static void drop_checks_of(const json_t *run, json_t *check_runs) {
    for (size_t i = json_array_size(check_runs); i-- > 0;)
        if (json_equal(json_at(json_array_get(check_runs, i), "check_suite.id"),
                       json_at(run, "check_suite_id")))
            json_array_remove(check_runs, i);
}

static bool add_list(Action *action, json_t *ci, const char *key, const char *sha,
                     const char *end) {
    json_t *list = github_list(action, key, "commits/%s/%s", sha, end);
    return json_object_set_new(ci, key, github_optional(action, list)) == 0;
}

static json_t *inspect_commit(Action *action, const json_t *argument, bool newest_only) {
    json_auto_t *replies = json_object();
    Inspector inspector = {
        {.action = action, .sha = json_text_at(argument, "sha"), .replies = replies},
        json_at(argument, "known_jobs"),
        MAX_LOGS,
        MAX_ANNOTATED};
    g_autofree char *sha = github_escape(inspector.check.sha);
    json_auto_t *runs = github_list(action, "workflow_runs", "actions/runs?head_sha=%s", sha);
    json_auto_t *ci = json_pack("{s:[]}", "runs");
    if (!runs || !add_list(action, ci, "check_runs", sha, "check-runs") ||
        !add_list(action, ci, "statuses", sha, "status"))
        return NULL;
    json_t *check_runs = json_at(ci, "check_runs");
    size_t index;
    json_t *run;
    json_array_foreach (runs, index, run) {
        if (newest_only && has_successor(runs, run))
            drop_checks_of(run, check_runs);
        else if (json_array_append_new(json_at(ci, "runs"),
                                       actions_describe(action, run, check_runs,
                                                        inspector.known_jobs,
                                                        &inspector.logs_left)) != 0)
            return NULL;
    }
    inspector.logs_left = MAX_LOGS;
    return describe_others(&inspector, ci) ? json_incref(ci) : NULL;
}

/* The probe says which of the head's runs count. */
json_t *inspect_ci(Action *action, const json_t *argument) {
    return inspect_commit(action, argument, false);
}

/* Scheduled runs pile up on a quiet base, and only the newest of each says anything. */
json_t *inspect_base_ci(Action *action, const json_t *argument) {
    return inspect_commit(action, argument, true);
}
