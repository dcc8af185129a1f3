/* Reviews and their threads. */
#include "postgres.h"

#include "utils/guc.h"

#include "facts/probe.h"
#include "comments/command.h"

/* A longer comment says more than its command. */
#define BARE_COMMAND_BYTES 32
#define MARKER_START "<!-- ship:"
#define REPLY_START MARKER_START "reply:"

Text reply_marker(int64 answered) {
    return psprintf(REPLY_START "%lld -->", (long long)answered);
}

/* The login alone proves nothing, because ship may share a person's. */
bool is_ships_comment(Json comment, int64 *answered) {
    const char *body = json_text(comment, "body");
    const char *line = body + strlen(body);

    while (line > body && isspace((unsigned char)line[-1]))
        line--;
    while (line > body && line[-1] != '\n')
        line--;
    *answered = 0;
    if (!json_flag(comment, "viewerDidAuthor") ||
        strncmp(line, MARKER_START, strlen(MARKER_START)) != 0)
        return false;
    if (strncmp(line, REPLY_START, strlen(REPLY_START)) == 0)
        *answered = strtoll(line + strlen(REPLY_START), NULL, 10);
    return true;
}

Remark read_remark(Json comment) {
    return (Remark){json_integer(comment, "fullDatabaseId"), json_text(comment, "author.login"),
                    json_equals(comment, "author.__typename", "Bot")};
}

/* "bot:stop" in a thread steers the session; it asks for no change. */
static bool only_steers(Json comment) {
    ChatCommand command =
        command_in_comment(span_of(json_text(comment, "body")),
                           span_of(GetConfigOption("ship.trigger_phrase", false, false)));
    bool steers = command.verb != NULL && command.instruction == NULL;

    free(command.instruction);
    return steers && strlen(json_text(comment, "body")) <= BARE_COMMAND_BYTES;
}

static void read_thread(Json node, Facts *facts) {
    Json comments = whole_list(json_get(node, "comments"), "review comments", facts);
    Thread thread = {.id = json_text(node, "id")};
    int64 answered = 0;
    int64 answers = 0;

    JSON_EACH (comment, comments)
        if (is_ships_comment(comment, &answers))
            answered = greatest(answered, answers);
    JSON_EACH (comment, comments) {
        Remark remark = read_remark(comment);

        /* With a person's token, ship sees the review that they are still writing. */
        if (remark.id > answered && !json_equals(comment, "state", "PENDING") &&
            !is_ships_comment(comment, &answers) && !only_steers(comment))
            *APPEND(thread.unanswered) = remark;
    }
    *APPEND(facts->threads) = thread;
}

static Texts read_opinions(Json pr, Facts *facts) {
    Texts approvers = {0};

    JSON_EACH (review, whole_list(json_get(pr, "latestOpinionatedReviews"), "reviews", facts)) {
        Remark remark = read_remark(review);
        Thread thread = {.id = psprintf("review-%lld", (long long)remark.id), .is_review = true};

        if (json_equals(review, "state", "APPROVED"))
            texts_add(&approvers, remark.author);
        if (!json_equals(review, "state", "CHANGES_REQUESTED"))
            continue;
        texts_add(&facts->objectors, blank(remark.author) ? "A reviewer" : remark.author);
        if (!remark.by_bot)
            texts_add(&facts->stale_reviewers, remark.author);
        *APPEND(thread.unanswered) = remark;
        if (!blank(json_text(review, "body")))
            *APPEND(facts->threads) = thread;
    }
    return approvers;
}

/* GitHub wraps each reply in a review of the head, though a bot's "thanks" reviews nothing. */
static bool only_wraps_bots_reply(Json pr, Json review) {
    Remark wrapper = read_remark(review);

    if (!wrapper.by_bot || !json_equals(review, "state", "COMMENTED"))
        return false;
    JSON_EACH (thread, json_get(pr, "reviewThreads.nodes")) {
        Json comments = json_get(thread, "comments.nodes");

        for (int i = 1; i < json_count(comments); i++)
            if (json_integer(json_item(comments, i), "pullRequestReview.fullDatabaseId") ==
                wrapper.id)
                return true;
    }
    return false;
}

static void read_reviewers(Json pr, Texts not_to_ask, Facts *facts) {
    Json reviews = json_get(pr, "reviews.nodes");

    texts_add(&not_to_ask, json_text(pr, "author.login"));
    JSON_EACH (review, reviews)
        if (json_equals(review, "commit.oid", facts->head) && !only_wraps_bots_reply(pr, review))
            texts_add(&facts->head_reviewers, json_text(review, "author.login"));
    JSON_EACH (review, reviews) {
        Remark reviewer = read_remark(review);

        if (!reviewer.by_bot && json_flag(review, "authorCanPushToRepository") &&
            !texts_have(not_to_ask, reviewer.author) &&
            !texts_have(facts->head_reviewers, reviewer.author))
            texts_add(&facts->stale_reviewers, reviewer.author);
    }
}

void read_reviews(Json pr, int approvals_needed, Facts *facts) {
    Json decision = json_get(pr, "reviewDecision");
    Texts approvers = {0};

    JSON_EACH (node, whole_list(json_get(pr, "reviewThreads"), "review threads", facts))
        if (!json_flag(node, "isResolved"))
            read_thread(node, facts);
    approvers = read_opinions(pr, facts);
    facts->approval_missing = approvers.count < approvals_needed ||
                              !(json_absent(decision) || json_equals(decision, "", "APPROVED"));
    read_reviewers(pr, approvers, facts);
}
