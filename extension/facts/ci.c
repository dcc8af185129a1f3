/* A commit's runs, jobs, checks and statuses, each judged and given a signature. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "facts/digest.h"
#include "facts/inspection.h"
#include "facts/judge.h"
#include "facts/read_log.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct Reader {
    CiEvidence ci;
    Artifacts *excerpts;
} Reader;

/* A signature that says little is tied to its check, so that it matches nothing else. */
static void sign(Reader *reader, Finding *finding, const LogReading *reading) {
    finding->signature = finding->specific
                             ? reading->signature
                             : digest(psprintf("%s\n%s", finding->name, reading->signature));
    if (reader->excerpts != NULL && !blank(reading->excerpt))
        *APPEND(*reader->excerpts) = (Artifact){"excerpt", finding->signature, reading->excerpt};
}

/* As a script that bash can run elsewhere. A variable that holds a path of CI's machine is left
 * out. */
static Text script_of(const LogCommand *command) {
    StringInfoData script;

    if (blank(command->script) ||
        (!blank(command->shell) && strstr(command->shell, "bash") == NULL &&
         strstr(command->shell, "sh -e") == NULL))
        return NULL;
    initStringInfo(&script);
    if (strstr(command->shell, "pipefail") != NULL)
        appendStringInfoString(&script, "set -o pipefail\n");
    for (Text line = command->env; *line != '\0';
         line += strcspn(line, "\n"), line += *line == '\n') {
        Text setting = pnstrdup(line, strcspn(line, "\n"));
        size_t name = strspn(setting, NAME_LETTERS);

        if (name > 0 && setting[name] == '=' && !isdigit((unsigned char)*setting) &&
            setting[name + 1] != '/' && strchr(setting, '\'') == NULL)
            appendStringInfo(&script, "export %.*s='%s'\n", (int)name, setting, setting + name + 1);
    }
    appendStringInfoString(&script, command->script);
    return script.data;
}

static void keep_command(Reader *reader, Finding *finding, const LogReading *reading) {
    Text script = reader->excerpts != NULL ? script_of(&reading->command) : NULL;

    finding->gist = reading->gist;
    if (script == NULL)
        return;
    finding->command = digest(script);
    *APPEND(*reader->excerpts) = (Artifact){"command", finding->command, script};
}

static void sign_by_log(Reader *reader, Finding *finding, Text base64) {
    bytea *log = DatumGetByteaPP(DirectFunctionCall2(binary_decode, CStringGetTextDatum(base64),
                                                     CStringGetTextDatum("base64")));
    const LogReading *reading = read_log(VARDATA_ANY(log), VARSIZE_ANY_EXHDR(log));

    finding->log_read = true;
    finding->cause = reading->cause;
    finding->specific = reading->specific;
    keep_command(reader, finding, reading);
    sign(reader, finding, reading);
}

static void sign_by_words(Reader *reader, Finding *finding, Text words) {
    sign(reader, finding, read_log(words, strlen(words)));
}

/* A runner that is lost in mid-step leaves no log, and only an annotation says so. */
static void sign_by_annotations(Reader *reader, Finding *finding, Json job, Json annotations) {
    const LogReading *reading = NULL;
    StringInfoData words;

    initStringInfo(&words);
    JSON_EACH (step, json_get(job, "steps"))
        if (json_equals(step, "conclusion", "failure"))
            appendStringInfo(&words, "Failed step: %s\n", json_text(step, "name"));
    JSON_EACH (annotation, annotations)
        if (json_equals(annotation, "annotation_level", "failure"))
            appendStringInfo(&words, "%s\n", json_text(annotation, "message"));
    reading = read_log(words.data, words.len);
    finding->cause = reading->cause;
    sign(reader, finding, reading);
}

static bool has_failed_job(const CiEvidence *ci, int64 run) {
    EACH (known, ci->findings)
        if (known->subject == SUBJECT_JOB && known->run == run && known->judgement == JUDGED_FAILED)
            return true;
    return false;
}

static void read_job(Reader *reader, Json entry, Json job, Finding finding) {
    Text id = psprintf("%lld", (long long)finding.id);
    Json log = json_get(json_get(entry, "logs"), id);

    /* The runner reads only so many logs at once. The rest share the fate of those. */
    finding.relays |= json_flag(log, "skipped") && has_failed_job(&reader->ci, finding.run);
    if (finding.judgement == JUDGED_FAILED && !blank(json_text(log, "")))
        sign_by_log(reader, &finding, json_text(log, ""));
    else if (finding.judgement != JUDGED_PENDING)
        sign_by_annotations(reader, &finding, job, json_get(json_get(entry, "annotations"), id));
    *APPEND(reader->ci.findings) = finding;
}

static void read_run(Reader *reader, Json entry) {
    Json run = json_get(entry, "run");
    Json jobs = json_get(entry, "jobs");
    RunJudgement judged = judge_run(run, jobs, json_get(entry, "annotations"));
    Text path = json_text(run, "path");
    Finding finding = {.subject = SUBJECT_RUN,
                       .name = blank(json_text(run, "name")) ? path : json_text(run, "name"),
                       .id = json_integer(run, "check_suite_id"),
                       .run = json_integer(run, "id"),
                       .attempt = (int)greatest(1, json_integer(run, "run_attempt")),
                       .run_done = json_equals(run, "status", "completed"),
                       .workflow = pnstrdup(path, strcspn(path, "@")),
                       .judgement = judged.run};

    if (judged.run == JUDGED_BAD_WORKFLOW)
        sign_by_words(reader, &finding,
                      psprintf("Error: GitHub could not start the workflow %s.", finding.workflow));
    else if (judged.run != JUDGED_PASSED && judged.run != JUDGED_PENDING)
        sign_by_words(reader, &finding, "");
    *APPEND(reader->ci.findings) = finding;
    for (int i = 0; i < json_count(jobs); i++) {
        Json job = json_item(jobs, i);

        finding.subject = SUBJECT_JOB;
        finding.name = json_text(job, "name");
        finding.id = json_integer(job, "id");
        finding.judgement = judged.jobs[i];
        finding.relays = judged.relays[i];
        finding.signature = NULL;
        if (finding.judgement != JUDGED_PASSED)
            read_job(reader, entry, job, finding);
    }
}

/* Other CI systems show no steps, so their own conclusion stands. */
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

static void read_check(Reader *reader, Json check) {
    Finding finding = {.subject = SUBJECT_CHECK,
                       .name = json_text(check, "name"),
                       .id = json_integer(check, "id"),
                       .judgement = judge_check(check)};

    EACH (known, reader->ci.findings) {
        if (known->subject == SUBJECT_JOB && known->id == finding.id)
            return;
        /* An Actions job whose details cannot be read. */
        if (known->subject == SUBJECT_RUN && known->judgement == JUDGED_FAILED &&
            finding.judgement > JUDGED_FAILED && known->id == json_integer(check, "check_suite.id"))
            finding.judgement = JUDGED_FAILED;
    }
    if (finding.judgement == JUDGED_PASSED)
        return;
    sign_by_words(reader, &finding,
                  psprintf("%s\n%s\n%s", json_text(check, "output.title"),
                           json_text(check, "output.summary"), json_text(check, "output.text")));
    *APPEND(reader->ci.findings) = finding;
}

static void read_status(Reader *reader, Json status) {
    Finding finding = {.subject = SUBJECT_STATUS,
                       .name = json_text(status, "context"),
                       .judgement = json_equals(status, "state", "pending") ? JUDGED_PENDING
                                                                            : JUDGED_FAILED};

    if (json_equals(status, "state", "success"))
        return;
    sign_by_words(reader, &finding, json_text(status, "description"));
    *APPEND(reader->ci.findings) = finding;
}

static bool has_successor(Json runs, Json run) {
    JSON_EACH (other, runs)
        if (json_integer(other, "run.workflow_id") == json_integer(run, "workflow_id") &&
            json_integer(other, "run.id") > json_integer(run, "id") &&
            json_equals(other, "run.event", json_text(run, "event")))
            return true;
    return false;
}

CiEvidence read_ci(Json ci, Artifacts *excerpts) {
    Reader reader = {.excerpts = excerpts};
    Json runs = json_get(ci, "runs");

    /* The probe says which of the head's runs count. Nothing says so for the base's. */
    JSON_EACH (entry, runs)
        if (excerpts != NULL || !has_successor(runs, json_get(entry, "run")))
            read_run(&reader, entry);
    JSON_EACH (check, json_get(ci, "check_runs"))
        read_check(&reader, check);
    JSON_EACH (status, json_get(ci, "statuses"))
        read_status(&reader, status);
    return reader.ci;
}
