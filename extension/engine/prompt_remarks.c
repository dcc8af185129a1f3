/* People's words in a prompt. Anyone can write in a public repository, so most are left out. */
#include "postgres.h"

#include "engine/prompt_writer.h"
#include "facts/probe.h"

#define REMARK_BYTES 16384
#define HUNK_BYTES 2000
/* What all the threads of one prompt share. */
#define THREADS_BYTES 200000

typedef struct Said {
    Millis at;
    Text words;
} Said;

typedef MANY(Said) Discussion;

static bool is_writer(const Writer *writer, Json actor) {
    return !json_equals(actor, "__typename", "Bot") &&
           policy_knows_writer(writer->state, json_text(actor, "login"));
}

/* A request can allow a weaker check, so it counts only if a writer had the last word in it. */
static void add_request(Writer *writer, Json text) {
    Json editor = json_get(text, "editor");

    if (is_writer(writer, json_absent(editor) ? json_get(text, "author") : editor))
        appendStringInfo(&writer->requests, "%s\n", json_text(text, "body"));
}

/* Another repository's issue may be private, and an agent's words get posted here. */
static void write_linked_issues(Writer *writer) {
    Json result = writer->step->result;

    JSON_EACH (issue, json_get(result, "pullRequest.closingIssuesReferences.nodes"))
        if (json_integer(issue, "repository.databaseId") ==
            json_integer(result, "repository.databaseId"))
            write_data(
                writer,
                psprintf("Issue #%lld, which it closes", (long long)json_integer(issue, "number")),
                psprintf("%s\n\n%s", json_text(issue, "title"),
                         json_clipped(issue, "body", REMARK_BYTES)));
}

void write_subject(Writer *writer) {
    bool is_ticket = has_ticket(writer->session);
    Json subject = json_get(writer->step->result, is_ticket ? "issue" : "pullRequest");
    Text title = json_text(subject, "title");

    if (json_absent(subject))
        return;
    write_data(writer, is_ticket ? "The ticket" : "The pull request's description",
               psprintf("%s\n\n%s", title, json_text(subject, "body")));
    if (!is_ticket) {
        write_linked_issues(writer);
        return;
    }
    /* GitHub does not say who last edited a title, and its author always can. */
    if (is_writer(writer, json_get(subject, "author")))
        appendStringInfo(&writer->requests, "%s\n", title);
    add_request(writer, subject);
}

/* NULL unless it is by someone with a say, or by the author of the subject. */
static Text quoted(const Writer *writer, Json comment, Json subject) {
    Remark remark = read_remark(comment);
    Text body = json_clipped(comment, "body", REMARK_BYTES);
    bool by_author = !blank(remark.author) && json_equals(subject, "author.login", remark.author);

    if (blank(body) || json_equals(comment, "state", "PENDING") ||
        json_flag(comment, "isMinimized"))
        return NULL;
    if (is_ships_comment(comment))
        return is_ships_reply(comment) ? psprintf("You replied earlier:\n%s\n\n", body) : NULL;
    if (!by_author && !policy_trusts(writer->state, &writer->step->limits, &remark))
        return NULL;
    return psprintf("%s%s wrote:\n%s\n\n", remark.author, by_author ? " (the author)" : "", body);
}

static const Answer *answer_to(const Writer *writer, Text thread) {
    EACH (answer, writer->state->order.answers)
        if (same(answer->thread, thread))
            return answer;
    return NULL;
}

static void gather(const Writer *writer, Json subject, Text list, Discussion *discussion) {
    JSON_EACH (comment, json_get(subject, list)) {
        Remark remark = read_remark(comment);
        Text words =
            remark.by_bot && !is_ships_reply(comment) ? NULL : quoted(writer, comment, subject);

        if (words != NULL && answer_to(writer, conversation_id(comment)) == NULL)
            *APPEND(*discussion) = (Said){remark.at, words};
    }
}

static int by_time(const void *left, const void *right) {
    const Said *a = left;
    const Said *b = right;

    return (a->at > b->at) - (a->at < b->at);
}

/* The newest words matter most, so it is the oldest that give way. */
static Text joined(Discussion discussion, size_t max_bytes) {
    StringInfoData text;
    int first = discussion.count;

    initStringInfo(&text);
    for (size_t bytes = 0; first > 0; first--) {
        bytes += strlen(discussion.items[first - 1].words);
        if (bytes > max_bytes && first < discussion.count)
            break;
    }
    if (first > 0)
        appendStringInfo(&text, "(%d earlier comments are left out.)\n\n", first);
    for (int i = first; i < discussion.count; i++)
        appendStringInfoString(&text, clipped(discussion.items[i].words, (int)max_bytes));
    return text.data;
}

void write_discussions(Writer *writer) {
    Json issue = json_get(writer->step->result, "issue");
    Json pr = json_get(writer->step->result, "pullRequest");
    Discussion on_ticket = {0};
    Discussion on_pr = {0};

    gather(writer, issue, "comments.nodes", &on_ticket);
    JSON_EACH (comment, json_get(issue, "comments.nodes"))
        if (!is_ships_comment(comment))
            add_request(writer, comment);
    gather(writer, pr, "comments.nodes", &on_pr);
    gather(writer, pr, "reviews.nodes", &on_pr);
    if (on_pr.count > 1)
        qsort(on_pr.items, on_pr.count, sizeof(Said), by_time);
    write_data(writer, "The ticket's discussion, which can correct the ticket",
               joined(on_ticket, BLOCK_BYTES / 2));
    write_data(writer, "The pull request's conversation, which needs no reply",
               joined(on_pr, BLOCK_BYTES / 2));
}

static void add_remark(Writer *writer, Json comment, Discussion *thread) {
    Text words = quoted(writer, comment, json_get(writer->step->result, "pullRequest"));

    if (words == NULL)
        return;
    *APPEND(*thread) = (Said){.words = words};
    if (!is_ships_comment(comment))
        add_request(writer, comment);
}

/* A hunk ends at the line that was commented on, so its end is what is kept. */
static Text place_of(Json thread) {
    Json first = json_item(json_get(thread, "comments.nodes"), 0);
    int64 line = json_integer(thread, "line") ?: json_integer(first, "originalLine");
    Text hunk = json_text(first, "diffHunk");

    if (strlen(hunk) > HUNK_BYTES)
        hunk = strchr(hunk + strlen(hunk) - HUNK_BYTES, '\n') ?: "";
    return psprintf("On %s%s%s\n%s\n\n", json_text(thread, "path"),
                    line != 0 ? psprintf(", line %lld", (long long)line) : "",
                    json_flag(thread, "isOutdated") ? " (since changed)" : "", hunk);
}

static void write_thread(Writer *writer, const Answer *answer, size_t max_bytes) {
    static const char *const lists[] = {"comments.nodes", "reviews.nodes"};
    Json pr = json_get(writer->step->result, "pullRequest");
    Discussion thread = {0};
    Text place = "In the conversation\n\n";

    for (size_t i = 0; answer->in_conversation && i < lengthof(lists); i++)
        JSON_EACH (comment, json_get(pr, lists[i]))
            if (json_integer(comment, "fullDatabaseId") == answer->through)
                add_remark(writer, comment, &thread);
    JSON_EACH (node, json_get(pr, "reviewThreads.nodes")) {
        if (!json_equals(node, "id", answer->thread))
            continue;
        place = place_of(node);
        JSON_EACH (comment, json_get(node, "comments.nodes"))
            add_remark(writer, comment, &thread);
    }
    write_data(writer, psprintf("Review thread %s", answer->thread),
               psprintf("%s%s", place, joined(thread, max_bytes)));
}

void write_threads(Writer *writer) {
    Answers answers = writer->state->order.answers;

    EACH (answer, answers)
        write_thread(writer, answer, least(THREADS_BYTES / answers.count, BLOCK_BYTES / 2));
}
