/* The builder's brief: each part of the round's work, and what has been tried before. */
#include "postgres.h"

#include "engine/orders.h"
#include "engine/prompt_writer.h"
#include "engine/voice.h"
#include "store/follows.h"
#include "store/records.h"
#include "text/embed.h"

#define MOST_EXCERPTS 10
#define MOST_FAILURES 50
#define MOST_ATTEMPTS 4
#define DIFF_BYTES 12000
#define OUTPUT_BYTES 12000
#define SUBJECTS_SHOWN 12

EMBED(build_text, "extension/prompts/task_build.md");
EMBED(fix_text, "extension/prompts/task_fix.md");
EMBED(resolve_text, "extension/prompts/task_resolve.md");
EMBED(feedback_text, "extension/prompts/task_feedback.md");
EMBED(instruction_text, "extension/prompts/task_instruction.md");
EMBED(retry_text, "extension/prompts/task_retry.md");

void write_builders_task(Writer *writer) {
    const Order *order = &writer->state->order;
    const struct {
        bool applies;
        Text words;
    } parts[] = {{order->merges, resolve_text},
                 {order->task == TASK_BUILD, build_text},
                 {order->task == TASK_INSTRUCTION, instruction_text},
                 {order->task != TASK_INSTRUCTION && order->failures.count > 0, fix_text},
                 {writer->state->round.is_sent_back, retry_text},
                 {order->answers.count > 0, feedback_text}};
    Text task = "";

    for (size_t i = 0; i < lengthof(parts); i++)
        if (parts[i].applies)
            task = psprintf("%s%s%s", task, blank(task) ? "" : "\n", parts[i].words);
    write_section(writer, "Your task", task);
}

static void write_base_changes(Writer *writer) {
    Text stored = artifact_body(writer->session, "base_changes", "");
    StringInfoData log;

    initStringInfo(&log);
    JSON_EACH (change, blank(stored) ? NULL : json_parse(stored)) {
        appendStringInfo(&log, "%s %s (%s)\n", short_sha(json_text(change, "commit")),
                         json_text(change, "subject"), json_text(change, "author"));
        JSON_EACH (path, writer->state->order.merges ? json_get(change, "conflicts") : NULL)
            appendStringInfo(&log, "    touches %s, which conflicts\n", json_text(path, ""));
    }
    write_data(writer, "The base has been merged in. It gained these commits", log.data);
}

static void write_conflicts(Writer *writer) {
    StringInfoData paths;

    initStringInfo(&paths);
    EACH (path, writer->state->on_head.conflicts)
        appendStringInfo(&paths, "%s\n", *path);
    write_data(writer, "Files that conflict", paths.data);
}

static Text trial_in_words(const Writer *writer, const Failure *failure) {
    Text command = writer->step->limits.verifies ? VERIFY_COMMAND : failure->command;

    if (writer->state->order.task == TASK_ANSWER)
        return "From its log:";
    EACH (trial, writer->state->round.trials) {
        if (!same(trial->command, command) || trial->result == TRIAL_UNCLEAR)
            continue;
        return trial->result == TRIAL_REPRODUCED ? "It fails in the same way in your sandbox."
               : blank(writer->state->round.commit)
                   ? "It could not be reproduced in your sandbox, where the command passes. The "
                     "test may be flaky, or depend on CI's machine."
                   : "The command passes in your sandbox, which holds changes that CI has not seen. "
                     "They may have mended it. Or the test is flaky, or depends on CI's machine.";
    }
    return "It could not be reproduced in your sandbox, so work from the log.";
}

static void write_failure(Writer *writer, const Failure *failure, bool in_full) {
    const Session *session = writer->session;
    Text link = in_full ? artifact_body(session, "link", failure->signature) : NULL;
    Text heading = "A failing check";
    StringInfoData words;

    initStringInfo(&words);
    appendStringInfo(&words, "Check: %s\n", failure->check);
    if (!blank(link))
        appendStringInfo(&words, "Link: %s\n", link);
    if (in_full && !blank(failure->command))
        appendStringInfo(&words, "\nThe step that failed ran:\n%s",
                         script_named(session, failure->command));
    if (failure->job != 0)
        heading = psprintf("%s (whole log: /ship/logs/%lld.log)", heading, (long long)failure->job);
    if (in_full) {
        /* These are ship's own words, so they stay outside the data. */
        heading = psprintf("%s\n\n%s", heading, trial_in_words(writer, failure));
        appendStringInfo(&words, "\n%s", artifact_body(session, "excerpt", failure->signature));
    }
    write_data(writer, heading, words.data);
}

void write_failures(Writer *writer) {
    Failures failures = writer->state->order.failures;
    Texts shown = {0};

    failures.count = (int)least(failures.count, MOST_FAILURES);
    EACH (failure, failures) {
        write_failure(writer, failure,
                      !texts_have(shown, failure->signature) && shown.count < MOST_EXCERPTS);
        texts_add(&shown, failure->signature);
    }
}

static Text fate_of(const EarlierRun *run) {
    bool was_pushed = same(run->fate, "pushed");

    if (same(run->verdict, "diff_refused") || (same(run->verdict, "diff_held") && !was_pushed))
        return "It was refused, because it weakens the checks. Its edits are gone.";
    if (blank(run->diff))
        return "It changed nothing.";
    if (same(run->verdict, "sent_back"))
        return "The commands failed after it in the sandbox, so it was sent back.";
    if (same(run->fate, "merge_barred"))
        return "It could not be pushed, through no fault of its own. Its edits are gone, so make "
               "them again.";
    return was_pushed ? "It was pushed. Any failure above is what CI said afterwards."
                      : "It has not been pushed.";
}

static void write_attempts(Writer *writer) {
    EarlierRuns runs = earlier_builder_runs(writer->session, MOST_ATTEMPTS);

    EACH (run, runs)
        write_data(writer, psprintf("An earlier run on this pull request. %s", fate_of(run)),
                   psprintf("%s\n\n%s%s", json_text(run->result, "summary"),
                            clipped(run->diff, DIFF_BYTES),
                            strlen(run->diff) > DIFF_BYTES ? "\n(The rest of the diff is left out.)"
                                                           : ""));
}

static void write_following(Writer *writer) {
    Texts diffs = follow_interrupted_work(writer->session, MOST_ATTEMPTS);
    Text reverted = "";

    EACH (diff, diffs)
        write_data(writer,
                   "Work that was interrupted. It is not in the checkout, and may be unfinished or "
                   "made for an earlier commit. Use what still helps",
                   clipped(*diff, DIFF_BYTES));
    EACH (own, writer->state->follow.commits)
        if (!blank(own->reverted_by))
            reverted = psprintf("%s%s..%s\n", reverted, own->before, own->commit);
    write_data(writer, "A person took out these commits of yours. Do not make their changes again",
               reverted);
}

/* A failure shows at the end of its output. */
static void write_sandbox_failure(Writer *writer) {
    Text output = artifact_body(writer->session, "verification", "");

    if (strlen(output) > OUTPUT_BYTES)
        output = strchr(output + strlen(output) - OUTPUT_BYTES, '\n') ?: "";
    write_data(writer, "What the commands printed after the last run", output);
}

static void write_conventions(Writer *writer) {
    Json history = repository_history(writer->session);
    Json messages = json_get(history, "messages");
    StringInfoData subjects;

    initStringInfo(&subjects);
    for (int i = 0; i < least(json_count(messages), SUBJECTS_SHOWN); i++) {
        Text message = json_text(json_item(messages, i), "");

        appendStringInfo(&subjects, "%.*s\n", (int)strcspn(message, "\n"), message);
    }
    write_data(writer, "Recent commit subjects, whose style `commit_message` should follow",
               subjects.data);
    if (writer->state->pr != 0)
        return;
    write_section(writer, "The pull request",
                  "Your work opens one, so write its `title` and `description`.");
    write_data(writer, "The repository's template for a description",
               json_text(history, "template"));
}

void write_builder_evidence(Writer *writer) {
    const State *state = writer->state;
    Role critic = state->on_head.rejected_by;

    if ((state->order.task == TASK_BUILD || state->order.task == TASK_INSTRUCTION) &&
        critic != ROLE_NONE)
        write_findings(writer, critic,
                       critic == ROLE_QA ? "QA's findings" : "The reviewer's findings");
    if (state->order.merges)
        write_conflicts(writer);
    if (state->order.merges || !blank(state->round.base))
        write_base_changes(writer);
    write_failures(writer);
    write_threads(writer);
    write_attempts(writer);
    write_following(writer);
    if (state->round.is_sent_back)
        write_sandbox_failure(writer);
    write_data(
        writer,
        "Your last change was refused. Find another way if there is one. If there is none, make it "
        "again and say why in `summary`, and a person will decide. It weakened the checks",
        state->history.refusal);
    write_conventions(writer);
}
