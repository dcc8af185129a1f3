#include "workflows/concern.h"

#include "comments/wording.h"

#define MAX_NAME_BYTES 300
#define MAX_WORDS_BYTES 4096

/* clang-format off */
/* A phrase can say what a check is wherever it stands. A bare word must be all of the name but fillers. */
static const struct {
    Words phrases, bare;
} subjects[] = {
    [CONCERN_AGREEMENT] = {WORDS("cla|claassistant|easycla|clabot", "contributor license|licence|agreement|assistant"), NULL},
    [CONCERN_SIGN_OFF] = {WORDS("dco|signoff", "sign|signed off |by", "developer certificate |of |origin"), NULL},
    [CONCERN_TITLE] = {WORDS("pr|pull |request title|titles|name", "semantic|conventional pr|prs|pull"), WORDS("title")},
    [CONCERN_COMMITS] = {WORDS("commitlint|gitlint|commitsar|conventionalcommits", "commit message|messages|lint|msg", "semantic|conventional commit|commits", "cz check"),
                         WORDS("commits", "commitizen")},
    [CONCERN_LABELS] = {WORDS("pr|pull|require|required|enforce |request label|labels"), WORDS("label|labels")},
    [CONCERN_DESCRIPTION] = {WORDS("pr|pull |request description|body|template|checklist", "task list completed|checker", "linked issue|issues"), WORDS("checklist")},
};

static const char *const fillers[] = {
    "a|the|for|has|pr|prs|pull|request|requests|check|checks|checker|validate|validation|validator|verify|lint|linter|enforce|require|required|ensure|"
    "format|semantic|conventional|bot|assistant|ci|run", NULL};

/* A name with one of these is about the code or its set-up, whatever else it says. */
static const char *const other_work[] = {
    "test|tests|testing|unit|e2e|integration|spec|specs|pytest|jest|build|compile|eslint|install|setup|checkout|&", "set up", "npm ci", "pre commit", NULL};

static const char *const faults[] = {
    "# % ~ coverage|covered|hit|target", "coverage ~ # %", "coverage decreased|dropped|fell", "cve #", "ghsa", "traceback|assertionerror|stacktrace", NULL};

static const char *const accounts[] = {
    "authorization|authorisation|approval|payment|subscription |is required|needed|failed|expired", "unauthorized|unauthorised|quota|billing",
    "not authorized|authorised", "must|to authorize|authorise", "account ~ blocked|suspended|disabled|paused", "rate limited",
    "limit |is|was|has |been reached|exceeded", "reached|exceeded ~ limit", "no|of|insufficient|enough credits|minutes|seats", "upgrade ~ plan",
    "must be ~ member", "must have access", "sign ~ cla|agreement", NULL};

static const char *const machines[] = {
    "agent|runner|machine|node|worker|executor|instance |was|is|went|has |been lost|offline|disconnected|terminated|preempted|removed",
    "lost |the|its |build agent|runner|machine|node|worker|connection|contact", "infrastructure fail*|error|problem", NULL};

static const char *const source_files[] = {
    "c", "h", "cc", "cpp", "hpp", "cs", "go", "rs", "py", "rb", "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "java", "kt", "scala", "swift",
    "php", "ex", "exs", "dart", "lua", "sh", "sql", "tf", "css", "scss", "html", "md", "json", "toml", "xml", "yml", "yaml", "lock", "txt", "proto", NULL};
/* clang-format on */

static Wording name_wording(Text name) {
    return wording_of(span_clip(span_of(name), MAX_NAME_BYTES));
}

static bool is_all_about(const Wording *name, Words phrases) {
    return phrases != NULL && wording_has(name, phrases) && wording_made_of(name, phrases, fillers);
}

static Concern concern_in(const Wording *name, bool anywhere) {
    for (Concern each = CONCERN_AGREEMENT; each <= CONCERN_DESCRIPTION; each++)
        if ((anywhere ? wording_has(name, subjects[each].phrases)
                      : is_all_about(name, subjects[each].phrases)) ||
            is_all_about(name, subjects[each].bare))
            return each;
    return CONCERN_CODE;
}

Concern concern_of_check(Text name) {
    Wording words = name_wording(name);
    return wording_has(&words, other_work) ? CONCERN_CODE : concern_in(&words, true);
}

/* A job or a workflow may do several things, so its name counts only if it says nothing else. */
Concern concern_of_job(Text step, Text job, Text workflow) {
    const Wording names[] = {name_wording(step), name_wording(job), name_wording(workflow)};
    for (int i = 0; i < 3 && !wording_has(&names[i], other_work); i++) {
        Concern concern = concern_in(&names[i], i == 0);
        if (concern != CONCERN_CODE)
            return concern;
    }
    return CONCERN_CODE;
}

static Span opening(Text words) {
    return span_clip(span_of(words), MAX_WORDS_BYTES);
}

static bool says(Text words, Words phrases) {
    Wording wording = wording_of(opening(words));
    return wording_has(&wording, phrases);
}

/* Not an address, a hidden settings file or the name of a product. */
static bool is_source_file(Span word) {
    if (span_has(word, "//") || span_starts(word, ".") ||
        span_like(word, WORDS("node.js*", "next.js*", "vue.js*", "nuxt.js*")))
        return false;
    for (span_take_field(&word, "."); word.length > 0;)
        if (span_is_any(span_take_field(&word, ".:#"), source_files))
            return true;
    return false;
}

bool words_show_a_fault(Text words) {
    Span text = opening(words);
    for (Span rest = text; rest.length > 0;)
        if (is_source_file(span_take_field(&rest, " \t\r\n()[]<>`'\"*,;|")))
            return true;
    return span_has(text, "```") || says(words, faults);
}

bool words_blame_the_account(Text words) {
    return says(words, accounts);
}

bool words_blame_the_machine(Text words) {
    return says(words, machines);
}
