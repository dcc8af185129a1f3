#include "workflows/job_work.h"

#include "workflows/police.h"
#include "workflows/script.h"

#define MAX_USES_BYTES 300

/* clang-format off */
/* They bring the code, or something that was built from it. */
static const char *const fetchers[] = {"*checkout*", "*download-artifact*", "actions/cache*", "./*", NULL};

/* They get the code themselves, and build it. */
static const char *const self_serving[] = {
    "docker/build-push-action", "docker/bake-action", "*/cifuzz/*", "google/clusterfuzzlite/*", "hacs/action", NULL};

static const char *const chores[] = {
    "*checkout*", "actions/*", "*setup*", "*install*", "*cache*", "*toolchain*", "*login*", "*/auth", "*credentials*", "*token*",
    "*artifact*", "*upload*", "*download*", "*harden-runner", "*disk-space*", "*comment*", "*slack*", "*notif*", "*discord*", "*report*",
    "*paths-filter*", "*changed-files*", "*changes*", "*skip-duplicate*", "*cancel*", "*alls-green", "*wait*", "*matrix*",
    "*metadata*", "*dispatch*", "*create-pull-request", "*auto-commit*", "*add-and-commit", "*gh-pages*", "*pages-deploy*",
    "*release*", "*publish*", "*status*", "*github-script", NULL};
/* clang-format on */

static Span action_of(const Node *step) {
    Span uses = span_first(span_of(node_text(step, "uses")), MAX_USES_BYTES);
    return span_take_until(&uses, "@");
}

/* The last part of an action's or a workflow's path, without ".yml". */
static Text short_name(Span path) {
    span_take_end(&path, WORDS(".yml", ".yaml", "/"));
    while (span_has(path, "/"))
        span_take_field(&path, "/");
    return textf("%.*s", (int)path.length, path.start);
}

static Work action_work(const Node *step, Span action, int *commands_left) {
    Text name = short_name(action);
    if (names_a_policing_tool(action) || check_only_polices(name, NULL))
        return WORK_NONE;
    /* Retry wrappers, virtual machines and the like take a script. */
    const Node *inputs = node_at(step, "with");
    Text script = textf("%s\n%s", node_text(inputs, "run"), node_text(inputs, "command"));
    Work given = script_work(span_of(script), commands_left);
    if (given != WORK_NONE)
        return given;
    if (span_like(action, chores) && !span_like(action, WORDS("*and-test*", "*and-build*")))
        return WORK_NONE;
    if (span_like(span_of(name), WORDS("test*", "*-test*", "*lint*")))
        return WORK_TESTS;
    return span_like(action, self_serving) || span_has(span_of(name), "build") ? WORK_BUILDS
                                                                               : WORK_UNKNOWN;
}

static bool fetches_code(Span action, Span script) {
    return span_like(action, fetchers) || span_like(action, self_serving) ||
           span_like(script, WORDS("*git *clone*", "*git *fetch*", "*gh pr checkout*",
                                   "*gh repo clone*", "*gh run download*"));
}

static bool is_named_for_policing(const Node *job, Text workflow_name) {
    Text name = node_text(job, "name");
    return check_only_polices(blank(name) ? job->key : name, NULL) ||
           (check_only_polices(workflow_name, NULL) &&
            !span_like(span_of(job->key), WORDS("*test*")));
}

static bool call_tests(const Node *job, Text workflow_name) {
    Span called = action_of(job);
    Text name = short_name(called);
    return !is_named_for_policing(job, workflow_name) && !check_only_polices(name, NULL) &&
           !names_a_policing_tool(called) &&
           !span_like(span_of(name),
                      WORDS("*changed-files*", "*changes", "*paths-filter*", "*notif*"));
}

/* Whether the step is there to tell later jobs something, such as a matrix or the changed paths. */
static bool sets_outputs(const Node *step, Text outputs) {
    Text id = node_text(step, "id");
    return !blank(outputs) && ((!blank(id) && strstr(outputs, textf("steps.%.100s.", id))) ||
                               strstr(node_text(step, "run"), "GITHUB_OUTPUT"));
}

static Text first_outputs(const Node *job) {
    Texts values = node_texts(node_at(job, "outputs"));
    Text joined = "";
    for (int i = 0; i < least(values.count, 20); i++)
        joined = textf("%s %.100s", joined, values.items[i]);
    return joined;
}

/* Unknown work beside such a step is most likely a scanner, or the merging of reports. */
static bool reports_findings(const Node *job, Span action) {
    return span_like(action, WORDS("github/codeql-action/*", "*scan*", "*security-action")) ||
           (span_has(action, "download-artifact") &&
            span_like(span_of(job->key), WORDS("*coverage*", "*report*")));
}

bool job_tests(const Node *job, const Node *workflow, int *commands_left) {
    Text workflow_name = node_text(workflow, "name");
    const Node *steps = node_at(job, "steps");
    if (steps == NULL)
        return node_at(job, "uses") && call_tests(job, workflow_name);

    Text outputs = first_outputs(job);
    bool has_code = false;
    bool builds_to_scan = false;
    bool reports = same(node_text(node_at(job, "permissions"), "security-events"), "write");
    Work most = WORK_NONE;
    EACH (step, steps->children) {
        Span action = action_of(step);
        Span script = span_of(node_text(step, "run"));
        Work work = action.length > 0 ? action_work(step, action, commands_left)
                                      : script_work(script, commands_left);
        has_code |= fetches_code(action, script);
        reports |= reports_findings(job, action);
        builds_to_scan |= span_starts(action, "github/codeql-action/init");
        if (has_code && work > most && !(work == WORK_UNKNOWN && sets_outputs(step, outputs)))
            most = work;
    }
    if (builds_to_scan || is_named_for_policing(job, workflow_name))
        return most == WORK_TESTS;
    return most >= (reports ? WORK_BUILDS : WORK_UNKNOWN);
}

static bool names_head(Text text) {
    return span_like(span_of(text), WORDS("*pull_request.head.sha*", "*pull_request.head.ref*",
                                          "*head_ref*", "*refs/pull/*", "*merge_commit_sha*"));
}

bool job_asks_for_head(const Node *job) {
    const Node *steps = node_at(job, "steps");
    Texts inputs = node_texts(node_at(job, "with"));
    EACH (input, inputs)
        if (names_head(*input))
            return true;
    if (steps == NULL)
        return false;
    EACH (step, steps->children) {
        Text script = node_text(step, "run");
        if ((span_has(action_of(step), "checkout") &&
             names_head(node_text(node_at(step, "with"), "ref"))) ||
            strstr(script, "gh pr checkout") ||
            (strstr(script, "git checkout") && names_head(script)))
            return true;
    }
    return false;
}
