/* Spells the policy's order out as the arguments that docs/protocol.md describes. */
#include "postgres.h"

#include "utils/builtins.h"

#include "engine/limits.h"
#include "engine/prompt.h"
#include "engine/settings.h"
#include "engine/step.h"
#include "facts/probe.h"
#include "store/document.h"
#include "store/records.h"
#include "comments/inert.h"

#define POST_BYTES 16000
#define SHARED_POST_BYTES 48000
#define SUBJECT_BYTES 200
#define TOKENS_PER_PRICE 1e6

static Text taken_over(char *made) {
    Text copy = NULL;

    if (made == NULL)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
    copy = pstrdup(made);
    free(made);
    return copy;
}

static Text inert(Text text, size_t max_bytes) {
    return taken_over(inert_markdown_for(settings.trigger_phrase, text, max_bytes));
}

/* A mission's own branch is named for its ticket and its session, so that it is always new. */
static Text branch_of(const Session *session) {
    if (session->state.pr != 0)
        return session->state.branch;
    return psprintf("ship/issue-%d-%.8s", session->ticket,
                    DatumGetCString(DirectFunctionCall1(uuid_out, PointerGetDatum(session->id))));
}

static void put_branches(Document *args, const Session *session) {
    put_text(args, "branch", branch_of(session));
    put_text(args, "base_branch", session->state.base_branch);
}

static void put_ci(Document *args, Text key, Text sha, const CiEvidence *known) {
    open_object(args, key);
    put_text(args, "sha", sha);
    open_array(args, "known_jobs");
    EACH (finding, known->findings)
        if (finding->log_read)
            put_integer(args, NULL, finding->id);
    close_array(args);
    close_object(args);
}

static void put_inspection(Document *args, const Step *step) {
    const State *state = &step->session->state;
    const Order *order = &state->order;

    if (order->needs & NEED_CI)
        put_ci(args, "ci", order->head, &state->evidence.ci);
    if (order->needs & NEED_BASE_CI)
        put_ci(args, "base_ci", step->event.facts.base, &state->evidence.base_ci);
    if (order->needs & NEED_CONFIG) {
        open_object(args, "files");
        put_texts(args, "paths", config_paths());
        close_object(args);
    }
    if (order->needs & NEED_CHANGED_FILES) {
        open_object(args, "changed_files");
        put_integer(args, "pr", state->pr);
        close_object(args);
    }
    if (order->needs & NEED_PEOPLE) {
        open_object(args, "people");
        put_texts(args, "logins", order->logins);
        close_object(args);
    }
    if (order->needs & NEED_PUSHES) {
        open_object(args, "pushes");
        put_text(args, "branch", state->branch);
        put_text(args, "since", state->head);
        put_text(args, "base", state->base_branch);
        close_object(args);
    }
    if (order->needs & NEED_RULES) {
        open_object(args, "rules");
        put_text(args, "base", state->base_branch);
        put_text(args, "head", branch_of(step->session));
        close_object(args);
    }
    if (order->needs & NEED_SURVEY) {
        open_object(args, "survey");
        put_integer(args, "pr", state->pr);
        put_text(args, "head", order->head);
        put_text(args, "base", step->event.facts.base);
        close_object(args);
    }
    if (order->needs & NEED_LANDING) {
        open_object(args, "landing");
        put_text(args, "branch", state->base_branch);
        close_object(args);
    }
}

static Text merge_message(const Session *session) {
    return psprintf("Merge %s into %s", session->state.base_branch, branch_of(session));
}

/* Never the agent's own words, which could mention people, close issues or skip CI. */
static Text commit_message(const Session *session) {
    const State *state = &session->state;
    Texts checks = {0};

    EACH (failure, state->order.failures)
        texts_add(&checks, failure->check);
    switch (state->order.task) {
    case TASK_RESOLVE:
        return merge_message(session);
    case TASK_FIX:
        return inert(psprintf("Fix %s", texts_listed(checks)), SUBJECT_BYTES);
    case TASK_FEEDBACK:
        return "Address review feedback";
    case TASK_INSTRUCTION:
        return "Make the requested change";
    case TASK_BUILD:
    case TASK_NONE:
    case TASK_PLAN:
    case TASK_REVIEW:
    case TASK_QA:
        break;
    }
    if (state->on_head.rejected_by == ROLE_NONE)
        return psprintf("Implement #%d", session->ticket);
    return state->on_head.rejected_by == ROLE_QA ? "Address QA's findings"
                                                 : "Address the reviewer's findings";
}

static void put_agent(Document *args, const Step *step) {
    const Session *session = step->session;
    const Order *order = &session->state.order;
    Role role = task_role(order->task);
    Prompt prompt = write_prompt(step);

    put_branches(args, session);
    put_text(args, "role", role_names[role]);
    put_text(args, "task", task_names[order->task]);
    put_text_if_any(args, "harness", role_setting(session, role, "harness"));
    put_text_if_any(args, "model", role_setting(session, role, "model"));
    put_text_if_any(args, "setup", json_text(session_setting(session, "setup"), ""));
    put_text_if_any(args, "preview_url", prompt.preview_url);
    put_text(args, "prompt", prompt.text);
    put_text(args, "requests", prompt.requests);
    put_json(args, "schema", json_parse(prompt.schema));
    put_text(args, "head", order->head);
    put_text(args, "base", order->base);
    put_flag(args, "merge", order->task == TASK_RESOLVE);
    put_flag(args, "keep_edits", role == ROLE_BUILDER);
    put_text(args, "message", commit_message(session));
    put_money(args, "budget_usd", order->budget);
    put_integer(args, "budget_tokens",
                (int64)((double)order->budget * TOKENS_PER_PRICE /
                        (double)greatest(DOLLAR / 100, step->limits.usd_per_million_tokens)));
    put_integer(args, "timeout_s", settings.agent_timeout_seconds);
    open_array(args, "logs");
    EACH (failure, order->failures)
        if (failure->job != 0)
            put_integer(args, NULL, failure->job);
    close_array(args);
    open_array(args, "threads");
    EACH (answer, order->answers)
        put_text(args, NULL, answer->thread);
    close_array(args);
}

static Text reply_body(const State *state, const Answer *answer, Json result, size_t max_bytes) {
    Text words = json_text(result, "summary");

    JSON_EACH (reply, json_get(result, "replies"))
        if (json_equals(reply, "thread", answer->thread) && !blank(json_text(reply, "body")))
            words = json_text(reply, "body");
    words = blank(words) ? "I looked at this."
                         : taken_over(inert_comment(settings.trigger_phrase, words, max_bytes));
    return answer->fixed ? psprintf("%s\n\nFixed in %s.", words, short_sha(state->head)) : words;
}

static void put_reply(Document *args, Text thread, Text body, const Answer *last) {
    open_object(args, NULL);
    put_text_if_any(args, "thread", thread);
    put_text(args, "body", body);
    put_text(args, "marker", reply_marker(last->through));
    put_flag(args, "resolve", !blank(thread) && last->fixed && !last->stays_open);
    close_object(args);
}

/* The conversation has no threads, so its answers share one comment, which names each remark. */
static void put_replies(Document *args, const Session *session) {
    const State *state = &session->state;
    Json result = latest_result(session, ROLE_BUILDER);
    const Answer *last = NULL;
    Text shared = "";
    Text markers = "";
    int sharers = 0;

    EACH (answer, state->unsent)
        sharers += answer->in_conversation;
    open_array(args, "replies");
    EACH (answer, state->unsent) {
        Text marker = reply_marker(answer->through);

        if (answer->in_conversation) {
            shared = psprintf(
                "%s**To `%s`:**\n\n%s\n\n", shared, answer->author ?: "the reviewer",
                reply_body(state, answer, result, least(POST_BYTES, SHARED_POST_BYTES / sharers)));
            markers = psprintf("%s\n%s", markers, marker);
            last = answer;
        } else {
            put_reply(args, answer->thread,
                      psprintf("%s\n\n%s", reply_body(state, answer, result, POST_BYTES), marker),
                      answer);
        }
    }
    if (last != NULL)
        put_reply(args, NULL, psprintf("%s%s", shared, markers + 1), last);
    close_array(args);
}

static void put_new_pr(Document *args, const Session *session) {
    Text summary = json_text(latest_result(session, ROLE_BUILDER), "summary");

    put_branches(args, session);
    put_text(args, "title",
             blank(session->title) ? psprintf("Implement #%d", session->ticket)
                                   : inert(session->title, SUBJECT_BYTES));
    put_text(args, "body",
             psprintf("Closes #%d.\n\n%s", session->ticket, inert(summary, POST_BYTES)));
}

static void put_git_work(Document *args, const Session *session) {
    const State *state = &session->state;

    put_branches(args, session);
    if (state->order.kind == ACTION_PUSH) {
        put_text(args, "expected", state->head);
        put_text(args, "commit", state->pending.commit);
        put_text(args, "bundle", artifact_body(session, "bundle", state->pending.commit));
    } else {
        put_text(args, "head", state->head);
        put_text(args, "base", state->order.base);
        put_text(args, "message", merge_message(session));
    }
}

static void put_pr_write(Document *args, const Step *step) {
    const State *state = &step->session->state;
    ActionKind kind = state->order.kind;

    put_integer(args, "pr", state->pr);
    if (kind == ACTION_REPLY)
        put_replies(args, step->session);
    else if (kind == ACTION_REQUEST_REVIEW)
        put_texts(args, "logins", state->order.logins);
    else if (kind != ACTION_DEQUEUE)
        put_text(args, "node", json_text(step->result, "pullRequest.id"));
    if (kind == ACTION_MERGE) {
        put_text(args, "head", state->head);
        put_text(args, "method", method_names[state->order.method]);
        put_text(args, "base_branch", state->base_branch);
        put_flag(args, "queue", state->order.joins_queue);
    }
}

Jsonb *order_arguments(const Step *step) {
    const Session *session = step->session;
    const Order *order = &session->state.order;
    Document args = document_new();

    switch (order->kind) {
    case ACTION_INSPECT:
        put_inspection(&args, step);
        break;
    case ACTION_AGENT:
        put_agent(&args, step);
        break;
    case ACTION_MERGE_BASE:
    case ACTION_PUSH:
        put_git_work(&args, session);
        break;
    case ACTION_RERUN:
        put_integer(&args, "run", order->run);
        put_integer(&args, "attempt", order->attempt);
        break;
    case ACTION_OPEN_PR:
        put_new_pr(&args, session);
        break;
    case ACTION_DISPATCH:
        put_text(&args, "workflow",
                 json_text(session_setting(session, "deployments.preview"), "workflow"));
        put_text(&args, "branch", session->state.branch);
        put_text(&args, "head", session->state.head);
        break;
    case ACTION_REPLY:
    case ACTION_REQUEST_REVIEW:
    case ACTION_MARK_READY:
    case ACTION_MERGE:
    case ACTION_DEQUEUE:
        put_pr_write(&args, step);
        break;
    case ACTION_PROBE:
        return probe_arguments(step, false);
    }
    return document_finish(&args);
}
