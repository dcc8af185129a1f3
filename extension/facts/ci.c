/* A commit's runs, jobs, checks and statuses, each judged and given a signature. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "facts/ci_reader.h"
#include "facts/digest.h"
#include "facts/judge.h"
#include "facts/read_log.h"
#include "workflows/step_folder.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define QUOTE_BYTES 400
#define LINK_BYTES 1000
/* GitHub re-runs nothing older. */
#define RUN_LIFE (30 * 24 * 60 * MINUTE)

Text quotable(Text words) {
    StringInfoData line;

    initStringInfo(&line);
    for (Text at = words; *at != '\0' && line.len <= QUOTE_BYTES + 4; at++) {
        if ((unsigned char)*at > ' ')
            appendStringInfo(&line, "%s%c", line.len > 0 && (unsigned char)at[-1] <= ' ' ? " " : "",
                             *at);
    }
    return line.len > QUOTE_BYTES ? psprintf("%s...", clipped(line.data, QUOTE_BYTES)) : line.data;
}

Text link_at(Json subject, const char *path) {
    Span url = span_of(json_text(subject, path));

    return url.length <= LINK_BYTES && span_like(url, WORDS("https://*", "http://*")) &&
                   span_made_of(url, "-._~:/?#@!$&+,;=%()")
               ? url.start
               : NULL;
}

/* A signature that says little is tied to its check, so that it matches nothing else. */
static void sign(Reader *reader, Finding *finding, const LogReading *reading) {
    finding->signature = finding->specific
                             ? reading->signature
                             : digest(psprintf("%s\n%s", finding->name, reading->signature));
    if (reader->excerpts != NULL && !blank(reading->excerpt))
        *APPEND(*reader->excerpts) = (Artifact){"excerpt", finding->signature, reading->excerpt};
    if (reader->excerpts != NULL && !blank(finding->link))
        *APPEND(*reader->excerpts) = (Artifact){"link", finding->signature, finding->link};
}

/* As a script that bash can run elsewhere. A variable that holds a path of CI's machine is left
 * out. */
static Text script_of(const LogCommand *command, Text folder) {
    StringInfoData script;

    if (blank(command->script) || folder == NULL ||
        (!blank(command->shell) && strstr(command->shell, "bash") == NULL &&
         strstr(command->shell, "sh -e") == NULL))
        return NULL;
    initStringInfo(&script);
    if (!blank(folder))
        appendStringInfo(&script, "cd './%s'\n", folder);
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
    Text folder = step_folder(reader->workflow ?: "", finding->name, reading->command.script);
    Text script = reader->excerpts != NULL ? script_of(&reading->command, folder) : NULL;

    finding->gist = reading->gist;
    if (script == NULL)
        return;
    finding->command = digest(script);
    *APPEND(*reader->excerpts) = (Artifact){"command", finding->command, script};
}

static bytea *decoded(Text base64) {
    return DatumGetByteaPP(DirectFunctionCall2(binary_decode, CStringGetTextDatum(base64),
                                               CStringGetTextDatum("base64")));
}

void sign_by_log(Reader *reader, Finding *finding, Text base64) {
    bytea *log = decoded(base64);
    const LogReading *reading = read_log(VARDATA_ANY(log), VARSIZE_ANY_EXHDR(log));

    if (finding->concern != CONCERN_CODE && (blank(finding->words) || !blank(finding->job)))
        finding->words = quotable(reading->excerpt);
    finding->log_read = true;
    finding->cause = reading->cause;
    finding->specific = reading->specific;
    keep_command(reader, finding, reading);
    sign(reader, finding, reading);
}

/* Words are few and all chosen, so they are their own excerpt. */
void sign_by_words(Reader *reader, Finding *finding, Text words) {
    LogReading *reading = read_log(words, strlen(words));

    if (!blank(reading->excerpt))
        strlcpy(reading->excerpt, clipped(words, LOG_EXCERPT_MAX), sizeof reading->excerpt);
    for (char *at = reading->excerpt; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' && *at != '\n')
            *at = ' ';
    finding->cause = reading->cause;
    sign(reader, finding, reading);
}

/* A runner that is lost in mid-step leaves no log, and only an annotation says so. */
static void sign_by_annotations(Reader *reader, Finding *finding, Json job, Json annotations) {
    StringInfoData words;

    initStringInfo(&words);
    JSON_EACH (step, json_get(job, "steps"))
        if (json_equals(step, "conclusion", "failure"))
            appendStringInfo(&words, "Failed step: %s\n", json_text(step, "name"));
    JSON_EACH (annotation, annotations)
        if (json_equals(annotation, "annotation_level", "failure"))
            appendStringInfo(&words, "%s\n", json_text(annotation, "message"));
    sign_by_words(reader, finding, words.data);
}

static bool has_failed_job(const CiEvidence *ci, int64 run) {
    EACH (known, ci->findings)
        if (known->subject == SUBJECT_JOB && known->run == run && known->judgement == JUDGED_FAILED)
            return true;
    return false;
}

static void read_concern(Finding *finding, Json run, Json job, Json annotations) {
    Text step = "";

    JSON_EACH (each, json_get(job, "steps"))
        if (blank(step) && json_equals(each, "conclusion", "failure"))
            step = json_text(each, "name");
    if (!blank(step))
        finding->concern = concern_of_job(step, finding->name, json_text(run, "name"));
    JSON_EACH (annotation, annotations) {
        Text message = json_text(annotation, "message");

        if (finding->concern != CONCERN_CODE && blank(finding->words) &&
            json_equals(annotation, "annotation_level", "failure") &&
            !span_starts(span_of(message), "Process completed with"))
            finding->words = quotable(message);
    }
}

static void read_job(Reader *reader, Json entry, Json job, Finding finding) {
    Text id = psprintf("%lld", (long long)finding.id);
    Json log = json_get(json_get(entry, "logs"), id);
    Json annotations = json_get(json_get(entry, "annotations"), id);

    finding.link = link_at(job, "html_url");
    read_concern(&finding, json_get(entry, "run"), job, annotations);
    /* The runner reads only so many logs at once. The rest share the fate of those. */
    finding.relays |= json_flag(log, "skipped") && has_failed_job(&reader->ci, finding.run);
    if (finding.judgement == JUDGED_FAILED && !blank(json_text(log, ""))) {
        reader->workflow = text_to_cstring(decoded(json_text(entry, "workflow")));
        sign_by_log(reader, &finding, json_text(log, ""));
        reader->workflow = NULL;
    } else if (finding.judgement != JUDGED_PENDING) {
        sign_by_annotations(reader, &finding, job, annotations);
    }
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

    if (json_time(run, "created_at") != 0)
        finding.expires_at = json_time(run, "created_at") + RUN_LIFE;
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

CiEvidence read_ci(Json ci, Artifacts *excerpts) {
    Reader reader = {.excerpts = excerpts};

    JSON_EACH (entry, json_get(ci, "runs"))
        read_run(&reader, entry);
    JSON_EACH (check, json_get(ci, "check_runs"))
        read_check(&reader, check);
    JSON_EACH (status, json_get(ci, "statuses"))
        read_status(&reader, status);
    return reader.ci;
}
