/* Who has a say. Authority comes from write access, which costs a call for each person. */
#include "policy/rules.h"

#define PERMISSION_LASTS (60 * MINUTE)
#define LOOKUPS_AT_ONCE 100

static const Person *person_called(const State *state, Text login) {
    EACH (person, state->evidence.people)
        if (same(person->login, login))
            return person;
    return NULL;
}

bool policy_knows_writer(const State *state, Text login) {
    const Person *person = person_called(state, login);

    return person != NULL && person->can_write;
}

bool policy_trusts(const State *state, const Limits *limits, const Remark *remark) {
    return remark->by_bot ? texts_match(limits->review_bots, remark->author)
                          : policy_knows_writer(state, remark->author);
}

/* ship may open a mission's pull request under a person's login, and that person is its reviewer.
 */
bool is_by_author(const Turn *turn, const Remark *remark) {
    return !kind_of(turn->state)->opens_pull_request && !blank(remark->author) &&
           same(remark->author, turn->facts->author);
}

static void ask_about(const Turn *turn, Text login, Texts *logins) {
    const Person *person = person_called(turn->state, login);

    if (logins->count < LOOKUPS_AT_ONCE &&
        (person == NULL || turn->now >= person->at + PERMISSION_LASTS))
        texts_add(logins, login);
}

static void ask_about_authors(const Turn *turn, Remarks remarks, Texts *logins) {
    EACH (remark, remarks)
        if (!remark->by_bot && !remark->is_moot && !is_by_author(turn, remark))
            ask_about(turn, remark->author, logins);
}

Texts unknown_voices(const Turn *turn) {
    Texts logins = {0};

    EACH (thread, turn->facts->threads)
        ask_about_authors(turn, thread->remarks, &logins);
    ask_about_authors(turn, turn->facts->asides, &logins);
    return logins;
}

static bool look_up(Turn *turn, Text verdict, Texts logins) {
    return logins.count > 0 &&
           inspect(turn, verdict,
                   (Order){.needs = NEED_PEOPLE | builders_needs(turn), .logins = logins});
}

/* While nothing can come of it, a follow does not pay to renew what it knows at each look. */
bool look_up_voices(Turn *turn) {
    Turn asking = *turn;

    if (only_awaits_review(turn))
        asking.now = 0;
    return look_up(turn, "review_feedback", unknown_voices(&asking));
}

bool look_up_everyone(Turn *turn, Text verdict) {
    Texts logins = unknown_voices(turn);

    EACH (login, turn->facts->bystanders)
        ask_about(turn, *login, &logins);
    return look_up(turn, verdict, logins);
}

static bool is_context(const Turn *turn, const Remark *remark, bool is_aside) {
    if (remark->by_bot || remark->is_moot)
        return false;
    return is_by_author(turn, remark) ||
           ((is_aside || remark->commands) && policy_knows_writer(turn->state, remark->author));
}

/* A sum, which changes when one of them is added or edited. */
int64_t context_mark(const Turn *turn) {
    int64_t mark = 0;

    EACH (thread, turn->facts->threads)
        EACH (remark, thread->remarks)
            mark += is_context(turn, remark, false) ? remark->id + remark->at : 0;
    EACH (remark, turn->facts->asides)
        mark += is_context(turn, remark, true) ? remark->id + remark->at : 0;
    return mark;
}
