#include "postgres.h"

#include "config/config.h"
#include "facts/inspection.h"
#include "policy/precedence.h"

#define WORKFLOWS ".github/workflows/"

static const char *const config_names[] = {"ship.yml", "ship.yaml"};
static const char *const misplaced_names[] = {".ship.yml", ".ship/ship.yml", ".github/ship.yml"};

static Text guidance_path(Role role) {
    return psprintf(".ship/agents/%s.md", role_names[role]);
}

Texts config_paths(void) {
    Texts paths = {0};

    for (size_t i = 0; i < lengthof(config_names); i++)
        texts_add(&paths, config_names[i]);
    for (size_t i = 0; i < lengthof(misplaced_names); i++)
        texts_add(&paths, misplaced_names[i]);
    for (Role role = ROLE_PLANNER; role <= ROLE_QA; role++)
        texts_add(&paths, guidance_path(role));
    return paths;
}

Text read_settings(Text text, Text source, Texts *warnings, Text *error) {
    ConfigResult read = config_read(text, strlen(text), CONFIG_AS_WRITTEN);
    Text json = read.json != NULL ? pstrdup(read.json) : NULL;

    for (size_t i = 0; i < read.warning_count; i++)
        texts_add(warnings, psprintf("%s: %s", source, read.warnings[i]));
    if (json == NULL && strchr(source, '.') != NULL)
        *error = psprintf("%s is invalid at line %d: %s", source, read.error_line, read.error);
    else if (json == NULL)
        *error = psprintf("invalid %s: %s", source, read.error);
    config_result_free(&read);
    return json;
}

static Text read_file(Json files, Text path, Inspection *inspection) {
    Json file = json_member(files, path);

    if (json_is_object(file))
        inspection->evidence.config_error =
            psprintf("%s is too large, or is not UTF-8 text.", path);
    return json_text(file, "");
}

static void read_config(Json files, Inspection *inspection) {
    for (size_t i = 0; i < lengthof(config_names); i++) {
        Text text = read_file(files, config_names[i], inspection);

        if (blank(text))
            continue;
        if (inspection->config != NULL)
            inspection->evidence.config_error = "Both ship.yml and ship.yaml exist. Keep one.";
        else
            inspection->config = read_settings(text, config_names[i], &inspection->warnings,
                                               &inspection->evidence.config_error);
    }
    for (size_t i = 0; i < lengthof(misplaced_names); i++)
        if (inspection->config == NULL && !json_absent(json_member(files, misplaced_names[i])))
            texts_add(&inspection->warnings,
                      psprintf("%s is not read. Settings belong in ship.yml, at the root.",
                               misplaced_names[i]));
    for (Role role = ROLE_PLANNER; role <= ROLE_QA; role++) {
        Text text = read_file(files, guidance_path(role), inspection);

        if (!blank(text))
            *APPEND(inspection->artifacts) = (Artifact){"guidance", role_names[role], text};
    }
}

static PushRules read_rules(Json rules) {
    PushRules found = {0};

    JSON_EACH (rule, rules) {
        found.signatures |= json_equals(rule, "type", "required_signatures");
        found.linear_history |= json_equals(rule, "type", "required_linear_history");
    }
    return found;
}

/* In doubt there is CI, because "no CI" lets a commit through untested. */
static bool read_signs_of_ci(Json signs) {
    static const char *const ci_files[] = {
        ".circleci",   ".buildkite",  ".travis.yml",   "Jenkinsfile",   "azure-pipelines.yml",
        ".drone.yml",  ".cirrus.yml", "appveyor.yml",  ".appveyor.yml", "cloudbuild.yaml",
        ".woodpecker", ".semaphore",  "buildspec.yml", ".teamcity",     ".woodpecker.yml"};

    if (!json_is_object(signs) || json_integer(signs, "recent") > 0)
        return true;
    JSON_EACH (name, json_get(signs, "workflows"))
        if (strstr(json_text(name, ""), ".yml") || strstr(json_text(name, ""), ".yaml"))
            return true;
    JSON_EACH (name, json_get(signs, "root"))
        for (size_t i = 0; i < lengthof(ci_files); i++)
            if (json_equals(name, "", ci_files[i]))
                return true;
    return false;
}

static void read_people(Json permissions, Texts logins, Evidence *evidence) {
    EACH (login, logins) {
        Text permission = json_text(json_member(permissions, *login), "");

        *APPEND(evidence->people) =
            (Person){.login = *login, .can_write = permission_can_write(permission)};
    }
}

Inspection read_inspection(Json result, const Order *asked) {
    Inspection inspection = {0};
    Evidence *evidence = &inspection.evidence;

    read_config(json_get(result, "files"), &inspection);
    evidence->ci = read_ci(json_get(result, "ci"), &inspection.artifacts);
    evidence->base_ci = read_ci(json_get(result, "base_ci"), NULL);
    read_people(json_get(result, "people"), asked->logins, evidence);
    JSON_EACH (path, json_get(result, "changed_files"))
        if (strncmp(json_text(path, ""), WORKFLOWS, strlen(WORKFLOWS)) == 0)
            texts_add(&evidence->changed_workflows, json_text(path, ""));
    JSON_EACH (push, json_get(result, "pushes"))
        *APPEND(evidence->pushes) =
            (Push){json_text(push, "before"),      json_text(push, "after"),
                   json_text(push, "actor.login"), json_equals(push, "actor.type", "Bot"),
                   json_flag(push, "clean_merge"), json_time(push, "at")};
    evidence->base_rules = read_rules(json_get(result, "rules.base"));
    evidence->head_rules = read_rules(json_get(result, "rules.head"));
    evidence->signs_of_ci =
        (asked->needs & NEED_CI_SIGNS) && read_signs_of_ci(json_get(result, "ci_signs"));
    return inspection;
}
