#include "ci/source.h"

#include "ci/ci.h"
#include "ci/link.h"
#include "json_text.h"
#include "process.h"
#include "secrets.h"

/* Few enough for any JSON reader to keep exactly. */
#define RUN_HEX_DIGITS 13

const CiSource *const ci_sources[] = {&circleci_source, &buildkite_source, &command_source, NULL};

const CiSource *source_for(const char *url) {
    for (const CiSource *const *source = ci_sources; *source; source++)
        if ((*source)->claims(url))
            return *source;
    return NULL;
}

CiCheck check_named(Action *action, const json_t *named, json_t *replies) {
    return (CiCheck){action, json_text_at(named, "name"), json_text_at(named, "sha"),
                     json_text_at(named, "url"), replies};
}

bool ci_is_set(const char *variable) {
    g_autofree char *value = link_setting(variable, "");
    return *value;
}

const char *ci_setup(void) {
    static const char *const addresses[] = {"CIRCLECI_URL", "BUILDKITE_API_URL", "SHIP_CI_URL"};
    /* A secret is kept out of reports and sandboxes only once it has been read. */
    for (const char *const *name = WORDS("CIRCLECI_TOKEN", "BUILDKITE_API_TOKEN", "SHIP_CI_TOKEN");
         *name; name++)
        secret_from_environment(*name);
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        g_autofree char *url = link_setting(addresses[i], "");
        g_autofree char *fault =
            g_strdup_printf("%s is not a web address. Write it as https://HOST.", addresses[i]);
        if (*url && !link_is_web(url))
            return g_intern_string(fault);
    }
    if ((ci_is_set("SHIP_CI_LOG_COMMAND") || ci_is_set("SHIP_CI_RERUN_COMMAND")) !=
        ci_is_set("SHIP_CI_URL"))
        return "SHIP_CI_URL names the CI system that SHIP_CI_LOG_COMMAND and SHIP_CI_RERUN_COMMAND "
               "are for. Set it and at least one of them, or none.";
    return NULL;
}

json_t *build_new(const char *key, int attempt, bool done) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    hash[RUN_HEX_DIGITS] = '\0';
    return json_pack("{s:I, s:i, s:b, s:[]}", "run", (json_int_t)g_ascii_strtoll(hash, NULL, 16),
                     "attempt", attempt, "done", done, "jobs");
}

void build_add_job(json_t *build, const char *id, const char *state) {
    json_array_append_new(json_at(build, "jobs"),
                          json_pack("{s:s, s:s}", "id", id, "state", state));
}

bool job_has_log(const json_t *job) {
    return g_strv_contains(WORDS("failed", "timed_out", "red"), json_text_at(job, "state"));
}

json_t *ci_fail(Action *action, long status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    action_fail(action, "ci", "%s", message);
    json_object_set_new(action->error, "status", json_integer(status));
    return NULL;
}

/* Nothing is done unless the build is still the one that the order was about. */
json_t *perform_rerun(Action *action) {
    const json_t *named = json_at(action->args, "check");
    if (!named)
        return actions_rerun(action);
    json_auto_t *replies = json_object();
    CiCheck check = check_named(action, named, replies);
    const CiSource *source = source_for(check.url);
    if (!source)
        return ci_fail(action, 400, "This runner is not set up for that CI system");
    json_auto_t *build = source->describe(&check);
    if (!build)
        return NULL;
    bool is_due = json_is_true(json_at(build, "done")) &&
                  json_equal(json_at(build, "run"), json_at(action->args, "run")) &&
                  json_equal(json_at(build, "attempt"), json_at(action->args, "attempt"));
    return !is_due || source->rerun(&check, build) ? json_object() : NULL;
}
