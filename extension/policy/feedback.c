/* Review threads: answer each new remark once, from those who have a say. */
#include "policy/rules.h"

#define REPLIES_PER_THREAD 5
#define ROUNDS_WITH_BOTS 3
#define PERMISSION_LASTS (60 * MINUTE)

static const Person *person_called(const State *state, Text login) {
    EACH (person, state->evidence.people)
        if (same(person->login, login))
            return person;
    return NULL;
}

static Conversation *conversation_in(const State *state, Text thread) {
    EACH (conversation, state->conversations)
        if (same(conversation->thread, thread))
            return conversation;
    return NULL;
}

bool policy_trusts(const State *state, const Limits *limits, const Remark *remark) {
    const Person *person = person_called(state, remark->author);

    if (remark->by_bot)
        return texts_match(limits->review_bots, remark->author);
    return person != NULL && person->can_write;
}

static void ask_about(const Turn *turn, const Remark *remark, Order *order) {
    const Person *person = person_called(turn->state, remark->author);

    if (!remark->by_bot && !blank(remark->author) &&
        (person == NULL || turn->now >= person->at + PERMISSION_LASTS)) {
        order->needs |= NEED_PEOPLE;
        texts_add(&order->logins, remark->author);
    }
}

/* Adds the threads to answer, or the people to look up first. Returns how many are capped. */
int gather_feedback(Turn *turn, Order *order) {
    const State *state = turn->state;
    int capped = 0;

    order->bots_only = true;
    EACH (thread, turn->facts->threads) {
        const Conversation *conversation = conversation_in(state, thread->id);
        Answer answer = {.thread = thread->id, .is_review = thread->is_review};
        bool by_person = false;

        EACH (remark, thread->unanswered) {
            if (conversation != NULL && remark->id <= conversation->answered)
                continue;
            ask_about(turn, remark, order);
            if (policy_trusts(state, turn->limits, remark)) {
                answer.through = remark->id;
                by_person |= !remark->by_bot;
            }
        }
        if (answer.through == 0)
            continue;
        if ((conversation != NULL && conversation->replies >= REPLIES_PER_THREAD) ||
            (!by_person && state->history.bot_rounds >= ROUNDS_WITH_BOTS)) {
            capped++;
            continue;
        }
        *APPEND(order->answers) = answer;
        order->bots_only &= !by_person;
    }
    return capped;
}

bool answer_feedback(Turn *turn) {
    Order order = {.task = TASK_FEEDBACK};

    gather_feedback(turn, &order);
    if (order.needs != 0) {
        order.needs |= rules_are_stale(turn) ? NEED_RULES : 0;
        return inspect(turn, "review_feedback", order);
    }
    return order.answers.count > 0 &&
           launch(turn, "review_feedback", order,
                  textf("An agent is answering %d review thread%s.", order.answers.count,
                        order.answers.count == 1 ? "" : "s"));
}

bool wait_on_capped_feedback(Turn *turn) {
    int capped = gather_feedback(turn, &(Order){0});

    return capped > 0 &&
           wait_for(turn, (Wait){"review_feedback", REASON_FEEDBACK_CAPPED, AWAIT_REVIEW, 0},
                    textf("%d review thread%s unanswered: ship stops after %d replies in a "
                          "thread, and after %d rounds with review bots.",
                          capped, capped == 1 ? " is" : "s are", REPLIES_PER_THREAD,
                          ROUNDS_WITH_BOTS));
}

void record_answers(State *state) {
    EACH (answer, state->unsent) {
        Conversation *conversation = conversation_in(state, answer->thread);

        if (conversation == NULL)
            conversation = APPEND(state->conversations);
        *conversation = (Conversation){answer->thread, answer->through, conversation->replies + 1};
    }
    state->unsent = (Answers){0};
}
