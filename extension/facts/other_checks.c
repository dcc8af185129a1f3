/* Checks and statuses that are no job of Actions: by their source's jobs, or else by their words.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "facts/ci_reader.h"
#include "facts/fault.h"
#include "facts/judge.h"

#define ANNOTATION_BYTES 500
#define SUMMARY_BYTES 4000

/* What a check says for itself. */
typedef struct Statement {
    Text summary, annotations;
} Statement;

static Judgement judge_check(Json check) {
    Text conclusion = json_text(check, "conclusion");

    if (!json_equals(check, "status", "completed"))
        return JUDGED_PENDING;
    if (concluded_well(check))
        return JUDGED_PASSED;
    if (same(conclusion, "action_required"))
        return JUDGED_NEEDS_APPROVAL;
    if (same(conclusion, "cancelled") || same(conclusion, "stale") ||
        same(conclusion, "startup_failure"))
        return JUDGED_UNTESTED;
    return same(conclusion, "timed_out") ? JUDGED_TIMED_OUT : JUDGED_FAILED;
}

/* A source that cannot tell says "red", and the check's own conclusion stands. */
static Judgement judge_job(Json job, Judgement own) {
    Text state = json_text(job, "state");

    if (same(state, "lost") || same(state, "cancelled"))
        return JUDGED_UNTESTED;
    if (same(state, "unauthorized"))
        return JUDGED_NEEDS_APPROVAL;
    if (same(state, "timed_out"))
        return JUDGED_TIMED_OUT;
    return same(state, "red") ? own : JUDGED_FAILED;
}

static void note_trouble(Finding *finding, Json trouble) {
    finding->hindrance = quotable(json_text(trouble, "message"));
    finding->source_is_down = !json_absent(trouble) && is_ci_outage(trouble);
}

static void add_by_words(Reader *reader, Finding finding, Statement said) {
    sign_by_words(reader, &finding, psprintf("%s\n%s", said.summary, said.annotations));
    finding.says_nothing = blank(said.annotations) && !words_show_a_fault(said.summary);
    if (!finding.says_nothing)
        finding.cause = LOG_CAUSE_CODE;
    else if (finding.concern == CONCERN_CODE && words_blame_the_account(said.summary))
        finding.concern = CONCERN_ACCOUNT;
    else if (words_blame_the_machine(said.summary))
        finding.cause = LOG_CAUSE_INFRA;
    *APPEND(reader->ci.findings) = finding;
}

static void add_job(Reader *reader, Finding finding, Json job, Statement said) {
    finding.job = json_text(job, "id");
    finding.judgement = judge_job(job, finding.judgement);
    if (blank(json_text(job, "log"))) {
        note_trouble(&finding, json_get(job, "trouble"));
        add_by_words(reader, finding, said);
    } else {
        sign_by_log(reader, &finding, json_text(job, "log"));
        *APPEND(reader->ci.findings) = finding;
    }
}

/* A job that was cancelled beside one that failed most likely only shares its fate. */
static void add_findings(Reader *reader, Finding finding, Json build, Statement said) {
    Json jobs = json_get(build, "jobs");
    bool any_failed = false;

    finding.concern = concern_of_check(finding.name);
    finding.words = quotable(blank(said.annotations) ? said.summary : said.annotations);
    finding.run = json_integer(build, "run");
    finding.attempt = (int)greatest(0, least(json_integer(build, "attempt"), INT_MAX));
    finding.run_done = json_flag(build, "done");
    finding.reruns_blindly = json_flag(build, "blind");
    note_trouble(&finding, json_get(build, "trouble"));
    if (json_flag(build, "replaced"))
        finding.judgement = JUDGED_PENDING;
    if (finding.judgement == JUDGED_PENDING || json_count(jobs) == 0) {
        add_by_words(reader, finding, said);
        return;
    }
    JSON_EACH (job, jobs)
        any_failed |= json_equals(job, "state", "failed");
    JSON_EACH (job, jobs)
        if (!any_failed || !json_equals(job, "state", "cancelled"))
            add_job(reader, finding, job, said);
}

static Statement statement_of(Json check) {
    StringInfoData lines;

    initStringInfo(&lines);
    JSON_EACH (note, json_get(check, "annotations"))
        if (!json_equals(note, "annotation_level", "notice"))
            appendStringInfo(&lines, "%s:%lld: %s\n", json_clipped(note, "path", ANNOTATION_BYTES),
                             (long long)json_integer(note, "start_line"),
                             json_clipped(note, "message", ANNOTATION_BYTES));
    return (Statement){
        clipped(psprintf("%s\n%s\n%s", json_text(check, "output.title"),
                         json_text(check, "output.summary"), json_text(check, "output.text")),
                SUMMARY_BYTES),
        lines.data};
}

void read_check(Reader *reader, Json check) {
    Finding finding = {.subject = SUBJECT_CHECK,
                       .name = json_text(check, "name"),
                       .id = json_integer(check, "id"),
                       .judgement = judge_check(check),
                       .link = link_at(check, "details_url") ?: link_at(check, "html_url")};

    if (finding.judgement == JUDGED_PASSED)
        return;
    EACH (known, reader->ci.findings) {
        if (known->subject == SUBJECT_JOB && known->id == finding.id)
            return;
        /* An Actions job whose details cannot be read. */
        if (known->subject == SUBJECT_RUN && known->judgement == JUDGED_FAILED &&
            finding.judgement > JUDGED_FAILED && known->id == json_integer(check, "check_suite.id"))
            finding.judgement = JUDGED_FAILED;
    }
    add_findings(reader, finding, json_get(check, "build"), statement_of(check));
}

void read_status(Reader *reader, Json status) {
    Finding finding = {.subject = SUBJECT_STATUS,
                       .name = json_text(status, "context"),
                       .id = json_integer(status, "id"),
                       .judgement =
                           json_equals(status, "state", "pending") ? JUDGED_PENDING : JUDGED_FAILED,
                       .link = link_at(status, "target_url")};

    if (!json_equals(status, "state", "success"))
        add_findings(reader, finding, json_get(status, "build"),
                     (Statement){json_clipped(status, "description", SUMMARY_BYTES), ""});
}
