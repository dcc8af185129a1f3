/* CircleCI. Version 2 of its API has workflows and re-runs, and only version 1.1 has logs. */
#include <string.h>

#include "ci/link.h"
#include "ci/service.h"
#include "json_text.h"
#include "process.h"

#define MAX_PAGES 20

static Service service = {.name = "CircleCI",
                          .url_variable = "CIRCLECI_URL",
                          .usual_url = "https://circleci.com",
                          .token_variable = "CIRCLECI_TOKEN",
                          .token_header = "Circle-Token: "};

static bool read_link(const char *url, BuildLink *link) {
    g_autofree char *api = service_url(&service);
    return link_to_circleci(url, api, link);
}

static bool claims(const char *url) {
    return read_link(url, &(BuildLink){0});
}

static char *escaped(const json_t *reply, const char *path) {
    return g_uri_escape_string(json_text_at(reply, path), NULL, FALSE);
}

/* A job's id here is SLUG/NUMBER. */
static json_t *get_job(const CiCheck *check, const char *id) {
    g_autofree char *path = g_uri_escape_string(id, "/", FALSE);
    return service_get(&service, check, "/api/v1.1/project/%s", path);
}

static json_t *get_workflow(const CiCheck *check, const BuildLink *link) {
    if (*link->workflow)
        return service_get(&service, check, "/api/v2/workflow/%s", link->workflow);
    g_autofree char *id = g_strconcat(link->project, "/", link->number, NULL);
    const json_t *job = get_job(check, id);
    g_autofree char *workflow = escaped(job, "workflows.workflow_id");
    return job ? service_get(&service, check, "/api/v2/workflow/%s", workflow) : NULL;
}

static json_t *list(const CiCheck *check, const char *owner, const char *id, const char *kind) {
    json_auto_t *items = json_array();
    g_autofree char *token = g_strdup("");
    for (int pages = 0; pages == 0 || (*token && pages < MAX_PAGES); pages++) {
        const json_t *page = service_get(&service, check, "/api/v2/%s/%s/%s%s%s", owner, id, kind,
                                         *token ? "?page-token=" : "", token);
        if (!page)
            return NULL;
        json_array_extend(items, json_at(page, "items"));
        g_free(token);
        token = escaped(page, "next_page_token");
    }
    return json_incref(items);
}

/* A pipeline that CircleCI's GitHub App started has its commit in another place. */
static bool built_this_commit(const CiCheck *check, const char *pipeline_id) {
    const json_t *pipeline = service_get(&service, check, "/api/v2/pipeline/%s", pipeline_id);
    const char *commit = json_text_at(pipeline, "vcs.revision");
    return pipeline &&
           service_built(&service, check,
                         *commit ? commit
                                 : json_text_at(pipeline, "trigger_parameters.git.checkout_sha"));
}

/* A re-run is a new workflow of the same name in the same pipeline. */
static json_t *count_attempts(const json_t *workflow, const json_t *siblings) {
    const char *status = json_text_at(workflow, "status");
    bool going = g_strv_contains(WORDS("running", "failing", "on_hold"), status);
    bool replaced = false;
    int attempts = 0;
    size_t index;
    const json_t *other;
    json_array_foreach (siblings, index, other) {
        if (!json_equal(json_at(other, "name"), json_at(workflow, "name")))
            continue;
        attempts++;
        replaced |=
            !json_equal(json_at(other, "id"), json_at(workflow, "id")) &&
            strcmp(json_text_at(other, "created_at"), json_text_at(workflow, "created_at")) >= 0;
    }
    json_t *build = build_new(json_text_at(workflow, "id"), MAX(attempts, 1), !going && !replaced);
    json_object_set_new(build, "replaced", json_boolean(replaced));
    return build;
}

/* Version 2 may say only "failed" of a job that lost its machine or fell silent. */
static const char *state_of_failed(const json_t *job) {
    const char *outcome = json_text_at(job, "outcome");
    if (json_is_true(json_at(job, "infrastructure_fail")) ||
        g_str_equal(outcome, "infrastructure_fail"))
        return "lost";
    return json_is_true(json_at(job, "timedout")) || g_str_equal(outcome, "timedout") ? "timed_out"
                                                                                      : "failed";
}

static bool add_job(const CiCheck *check, const BuildLink *link, const json_t *job, json_t *build) {
    static const char *const states[][2] = {{"infrastructure_fail", "lost"},
                                            {"terminated-unknown", "lost"},
                                            {"timedout", "timed_out"},
                                            {"canceled", "cancelled"},
                                            {"unauthorized", "unauthorized"}};
    const char *status = json_text_at(job, "status");
    g_autofree char *number =
        g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_at(job, "job_number"));
    g_autofree char *id = g_strconcat(json_text_at(job, "project_slug"), "/", number, NULL);
    if ((*link->number && !g_str_equal(link->number, number)) ||
        (*link->job && !g_str_equal(link->job, json_text_at(job, "id"))))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (g_str_equal(status, states[i][0]))
            build_add_job(build, id, states[i][1]);
    if (!g_str_equal(status, "failed") || g_str_equal(number, "0"))
        return true;
    const json_t *details = get_job(check, id);
    if (details)
        build_add_job(build, id, state_of_failed(details));
    return details != NULL;
}

static json_t *describe(const CiCheck *check) {
    BuildLink link;
    const json_t *workflow = read_link(check->url, &link) ? get_workflow(check, &link) : NULL;
    g_autofree char *id = escaped(workflow, "id");
    g_autofree char *pipeline = escaped(workflow, "pipeline_id");
    if (!workflow || !built_this_commit(check, pipeline))
        return NULL;
    json_auto_t *siblings = list(check, "pipeline", pipeline, "workflow");
    json_auto_t *jobs = siblings ? list(check, "workflow", id, "job") : NULL;
    if (!jobs)
        return NULL;
    json_auto_t *build = count_attempts(workflow, siblings);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_job(check, &link, json_array_get(jobs, i), build))
            return NULL;
    return json_incref(build);
}

static bool step_failed(const json_t *step) {
    return json_is_true(json_at(step, "failed")) ||
           g_strv_contains(WORDS("failed", "timedout"), json_text_at(step, "status"));
}

/* Steps are marked as Actions marks them, so the log reader finds the failed one and its script. */
static void open_step(GString *log, const json_t *step) {
    const char *script = json_text_at(step, "bash_command");
    g_auto(GStrv) lines = g_strsplit(*script ? script : json_text_at(step, "name"), "\n", -1);
    const char *shell = lines[0] && g_str_has_prefix(lines[0], "#!") ? lines[0] + 2 : NULL;
    char **first = lines + (shell != NULL);
    g_string_append_printf(log, "##[group]Run %s\n", *first ? *first : "");
    for (char **line = first; *script && *line; line++)
        g_string_append_printf(log, "\033[36;1m%s\033[0m\n", *line);
    if (shell)
        g_string_append_printf(log, "shell: %s {0}\n", shell);
    g_string_append(log, "##[endgroup]\n");
}

static bool send_step(const CiCheck *check, const json_t *step, const LogRequest *request) {
    const char *url = json_text_at(step, "output_url");
    json_auto_t *output = *url ? service_get_signed(&service, check->action, url) : json_array();
    if (!output)
        return false;
    g_autoptr(GString) log = g_string_new(NULL);
    open_step(log, step);
    for (size_t i = 0; i < json_array_size(output); i++)
        g_string_append(log, json_text_at(json_array_get(output, i), "message"));
    g_string_append_c(log, '\n');
    if (step_failed(step))
        g_string_append_printf(log, "##[error]Process completed with exit code %d.\n",
                               (int)MAX(json_integer_at(step, "exit_code"), 1));
    return request->sink(log->str, log->len, request->context);
}

/* A step has one action for each machine of a parallel job. The first stands for those that passed.
 */
static bool read_log(const CiCheck *check, const LogRequest *request) {
    const json_t *job = get_job(check, request->job);
    bool any_failed = false;
    size_t index;
    const json_t *step;
    json_array_foreach (json_at(job, "steps"), index, step) {
        size_t machine;
        const json_t *part;
        json_array_foreach (json_at(step, "actions"), machine, part) {
            any_failed |= step_failed(part);
            if ((step_failed(part) || (request->whole && machine == 0)) &&
                !send_step(check, part, request))
                return false;
        }
    }
    if (job && !any_failed)
        ci_fail(check->action, 404, "CircleCI shows no failed step");
    return any_failed;
}

static bool rerun(const CiCheck *check, const json_t *build G_GNUC_UNUSED) {
    BuildLink link;
    const json_t *workflow = read_link(check->url, &link) ? get_workflow(check, &link) : NULL;
    g_autofree char *id = escaped(workflow, "id");
    g_autofree char *path = g_strdup_printf("/api/v2/workflow/%s/rerun", id);
    return workflow &&
           service_write(&service, check->action, "POST", path, "{\"from_failed\": true}");
}

static char *examine(Action *action) {
    json_auto_t *replies = json_object();
    const json_t *me =
        service_has_token(&service)
            ? service_get(&service, &(CiCheck){.action = action, .replies = replies}, "/api/v2/me")
            : NULL;
    return me ? g_strdup_printf("CIRCLECI_TOKEN belongs to %s.", json_text_at(me, "login")) : NULL;
}

const CiSource circleci_source = {"circleci", claims, describe, read_log, rerun, examine};
