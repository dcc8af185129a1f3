#include "postgres.h"

#include "config/config.h"
#include "facts/inspection.h"
#include "facts/probe.h"
#include "policy/precedence.h"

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

/* A rule about pushes, or one whose state the probe shows. Any other may be why GitHub blocks. */
static bool is_checked(Json rule) {
    static const char *const checked[] = {"creation",
                                          "update",
                                          "deletion",
                                          "non_fast_forward",
                                          "required_linear_history",
                                          "required_signatures",
                                          "pull_request",
                                          "required_status_checks",
                                          "merge_queue",
                                          "branch_name_pattern",
                                          "copilot_code_review"};

    for (size_t i = 0; i < lengthof(checked); i++)
        if (json_equals(rule, "type", checked[i]))
            return true;
    return false;
}

static int barred_methods(Json allowed) {
    int barred = json_is_array(allowed) ? METHOD_BIT(METHOD_REBASE + 1) - 1 : 0;

    JSON_EACH (name, allowed)
        for (int method = 0; method_names[method] != NULL; method++)
            if (pg_strcasecmp(json_text(name, ""), method_names[method]) == 0)
                barred &= ~METHOD_BIT(method);
    return barred;
}

static MergeRules read_merge_rules(Json rules) {
    MergeRules found = {0};

    JSON_EACH (rule, rules) {
        found.barred_methods |= barred_methods(json_get(rule, "parameters.allowed_merge_methods"));
        found.restricts_updates |= json_equals(rule, "type", "update");
        if (!is_checked(rule))
            texts_add(&found.unchecked, json_text(rule, "type"));
    }
    return found;
}

/* The branches from the base downwards. The first that requires anything is where it lands. */
static Landing read_landing(Json refs) {
    Landing landing = {0};

    JSON_EACH (ref, refs)
        if (landing.required.count == 0)
            landing.required = read_required_checks(ref);
    return landing;
}

/* GitHub lists the newest first. */
static Stack read_stack(Json read) {
    Stack stack = {.is_native = json_flag(read, "native")};

    JSON_EACH (pull, json_get(read, "above"))
        texts_add(&stack.above, psprintf("#%lld", (long long)json_integer(pull, "number")));
    JSON_EACH (pull, json_get(read, "former"))
        if (json_flag(pull, "merged") && blank(stack.parent_head)) {
            stack.parent_head = json_text(pull, "head");
            stack.parent_landed = json_text(pull, "commit");
        }
    return stack;
}

void read_people(Json permissions, Texts logins, Evidence *evidence) {
    EACH (login, logins) {
        Text permission = json_text(json_member(permissions, *login), "");

        *APPEND(evidence->people) =
            (Person){.login = *login, .can_write = permission_can_write(permission)};
    }
}

Pushes read_pushes(Json listed) {
    Pushes pushes = {0};

    JSON_EACH (push, listed)
        *APPEND(pushes) =
            (Push){json_text(push, "before"),      json_text(push, "after"),
                   json_text(push, "actor.login"), json_equals(push, "actor.type", "Bot"),
                   json_flag(push, "clean_merge"), json_flag(push, "only_rebases"),
                   json_time(push, "at")};
    return pushes;
}

Inspection read_inspection(Json result, const State *state) {
    const Order *asked = &state->order;
    Inspection inspection = {0};
    Texts changed = {0};
    Evidence *evidence = &inspection.evidence;

    read_config(json_get(result, "files"), &inspection);
    evidence->ci = read_ci(json_get(result, "ci"), &inspection.artifacts);
    evidence->base_ci = read_ci(json_get(result, "base_ci"), NULL);
    read_people(json_get(result, "people"), asked->logins, evidence);
    JSON_EACH (path, json_get(result, "changed_files"))
        *APPEND(changed) = json_text(path, "");
    EACH (path, changed)
        if (strncmp(*path, WORKFLOWS_FOLDER, strlen(WORKFLOWS_FOLDER)) == 0)
            texts_add(&evidence->changed_workflows, *path);
    evidence->pushes = read_pushes(json_get(result, "pushes"));
    JSON_EACH (commit, json_get(result, "undone"))
        texts_add(&evidence->undone, json_text(commit, ""));
    evidence->base_rules = read_rules(json_get(result, "rules.base"));
    evidence->head_rules = read_rules(json_get(result, "rules.head"));
    evidence->merge_rules = read_merge_rules(json_get(result, "rules.base"));
    if (json_is_object(json_get(result, "history")))
        *APPEND(inspection.artifacts) =
            (Artifact){"history", "", json_to_text(json_get(result, "history"))};
    evidence->landing = read_landing(json_get(result, "landing"));
    evidence->stack = read_stack(json_get(result, "stack"));
    evidence->holds_base = json_flag(result, "lineage.holds_base");
    if (asked->needs & NEED_SURVEY)
        evidence->survey = read_survey(json_get(result, "survey"), state, changed);
    return inspection;
}
