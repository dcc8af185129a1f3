/* Feedback, in threads and in the conversation: answer each new remark of those with a say, once.
 */
#include "policy/rules.h"

#define REPLIES_PER_THREAD 5
#define ROUNDS_WITH_BOTS 3
/* This bounds a prompt. The rest get the next run. */
#define THREADS_PER_RUN 40

Conversation *conversation_in(const State *state, Text thread) {
    EACH (conversation, state->conversations)
        if (same(conversation->thread, thread))
            return conversation;
    return NULL;
}

bool is_feedback(const Turn *turn, const Remark *remark) {
    return !remark->commands && !remark->is_moot && !is_by_author(turn, remark) &&
           policy_trusts(turn->state, turn->limits, remark);
}

Remarks unanswered_in(const Turn *turn, const Thread *thread) {
    const Conversation *conversation = conversation_in(turn->state, thread->id);
    int64_t answered = greatest(thread->answered, conversation ? conversation->answered : 0);
    Millis edits =
        greatest(thread->answered_edits, conversation ? conversation->answered_edits : 0);
    Remarks remarks = {0};

    EACH (remark, thread->remarks)
        if ((remark->id > answered || remark->edited_at > edits) && is_feedback(turn, remark))
            *APPEND(remarks) = *remark;
    return remarks;
}

static bool awaits_delivery(const State *state, const Answer *wanted) {
    EACH (answer, state->unsent)
        if (same(answer->thread, wanted->thread))
            return true;
    return false;
}

int gather_feedback(Turn *turn, Order *order) {
    const State *state = turn->state;
    int capped = 0;

    order->bots_only = true;
    EACH (thread, turn->facts->threads) {
        const Conversation *conversation = conversation_in(state, thread->id);
        Answer answer = {.thread = thread->id,
                         .edited_at = thread->answered_edits,
                         .in_conversation = thread->in_conversation};
        Remarks unanswered = unanswered_in(turn, thread);
        bool by_person = false;

        EACH (remark, unanswered) {
            answer.through = greatest(remark->id, thread->answered);
            answer.edited_at = greatest(answer.edited_at, remark->edited_at);
            answer.author = remark->author;
            by_person |= !remark->by_bot;
        }
        if (unanswered.count == 0 || awaits_delivery(state, &answer))
            continue;
        answer.is_suggestion = by_person && unanswered.count == 1 && unanswered.items[0].suggests &&
                               !state->round.tried_suggestions;
        if ((conversation != NULL && conversation->replies >= REPLIES_PER_THREAD) ||
            (!by_person && state->history.bot_rounds >= ROUNDS_WITH_BOTS)) {
            capped++;
        } else if (order->answers.count < THREADS_PER_RUN) {
            *APPEND(order->answers) = answer;
            order->bots_only &= !by_person;
        }
    }
    return capped;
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

int unread_threads(const Turn *turn) {
    int count = 0;

    EACH (thread, turn->facts->threads) {
        bool unread = false;

        EACH (remark, thread->remarks)
            unread |=
                !is_by_author(turn, remark) && !policy_trusts(turn->state, turn->limits, remark);
        count += unread && !thread->in_conversation;
    }
    return count;
}

void record_answers(State *state) {
    EACH (answer, state->unsent) {
        Conversation *conversation = conversation_in(state, answer->thread);

        if (conversation == NULL)
            conversation = APPEND(state->conversations);
        *conversation = (Conversation){answer->thread, answer->through, conversation->replies + 1,
                                       answer->fixed, answer->edited_at};
    }
    state->unsent = (Answers){0};
}
