/* Who has approved, who objects, and who could be asked again. */
#include "postgres.h"

#include "facts/probe.h"

static Texts read_opinions(Json pr, Facts *facts) {
    Texts approvers = {0};

    JSON_EACH (review, whole_list(json_get(pr, "latestOpinionatedReviews"), "reviews", facts)) {
        Remark remark = read_remark(review);

        if (json_equals(review, "state", "APPROVED")) {
            texts_add(&approvers, remark.author);
            if (!remark.by_bot)
                texts_add(&facts->approved_commits, json_text(review, "commit.oid"));
        } else if (json_equals(review, "state", "CHANGES_REQUESTED")) {
            texts_add(&facts->objectors, blank(remark.author) ? "A reviewer" : remark.author);
            if (!remark.by_bot)
                texts_add(&facts->stale_reviewers, remark.author);
        }
    }
    return approvers;
}

static void read_stale_reviewers(Json pr, Texts not_to_ask, Facts *facts) {
    Json reviews = json_get(pr, "reviews.nodes");

    texts_add(&not_to_ask, json_text(pr, "author.login"));
    JSON_EACH (review, reviews)
        if (json_equals(review, "commit.oid", facts->head))
            texts_add(&not_to_ask, json_text(review, "author.login"));
    JSON_EACH (review, reviews) {
        Remark reviewer = read_remark(review);

        if (!reviewer.by_bot && json_flag(review, "authorCanPushToRepository") &&
            !texts_have(not_to_ask, reviewer.author))
            texts_add(&facts->stale_reviewers, reviewer.author);
    }
}

void read_reviews(Json pr, int approvals_needed, Facts *facts) {
    Json decision = json_get(pr, "reviewDecision");
    Texts approvers = read_opinions(pr, facts);

    facts->approval_missing = approvers.count < approvals_needed ||
                              !(json_absent(decision) || json_equals(decision, "", "APPROVED"));
    read_stale_reviewers(pr, approvers, facts);
}
