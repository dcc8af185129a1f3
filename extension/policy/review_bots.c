/* Review bots: wait for one that is at work in this repository, and say when it did not review. */
#include "policy/rules.h"

/* Fewer pull requests than this cannot show that a bot which ship.yml names is absent. */
#define FAIR_SAMPLE 3

static const Bot *bot_called(const Facts *facts, Text listed) {
    EACH (bot, facts->bots)
        if (texts_match((Texts){&listed, 1}, bot->login))
            return bot;
    return NULL;
}

static bool is_active(const Turn *turn, Text listed) {
    const Survey *survey = &turn->state->evidence.survey;

    EACH (login, survey->active_bots)
        if (texts_match((Texts){&listed, 1}, *login))
            return true;
    return bot_called(turn->facts, listed) != NULL ||
           (survey->samples < FAIR_SAMPLE && texts_have(turn->limits->own_review_bots, listed));
}

/* A bot's comment names no commit, so it is about the head if it is no older than the push. */
static bool is_about_head(const Turn *turn, Millis said_at) {
    const OnHead *on_head = &turn->state->on_head;

    return said_at != 0 &&
           said_at >= greatest(turn->facts->pushed_at ?: on_head->since, turn->facts->undrafted_at);
}

static bool has_failed(const Turn *turn, const Bot *bot) {
    return bot != NULL && !bot->reviewed_head && is_about_head(turn, bot->failed_at) &&
           bot->failed_at >= bot->clean_at;
}

Texts failed_review_bots(const Turn *turn) {
    Texts failed = {0};

    EACH (listed, turn->limits->review_bots)
        if (has_failed(turn, bot_called(turn->facts, *listed)))
            texts_add(&failed, *listed);
    return failed;
}

static bool is_silent(const Turn *turn, Text listed) {
    const Bot *bot = bot_called(turn->facts, listed);

    if (bot == NULL)
        return is_active(turn, listed);
    if (bot->is_requested)
        return true;
    return !bot->reviewed_head && !bot->is_finished && !is_about_head(turn, bot->clean_at) &&
           !has_failed(turn, bot);
}

bool wait_for_review_bots(Turn *turn) {
    OnHead *on_head = &turn->state->on_head;
    Millis until = 0;
    Text head = short_sha(turn->facts->head);
    Texts failed = failed_review_bots(turn);
    Texts silent = {0};

    EACH (listed, turn->limits->review_bots) {
        const Bot *bot = bot_called(turn->facts, *listed);

        if (is_silent(turn, *listed))
            texts_add(&silent, *listed);
        if (bot != NULL && bot->is_requested && on_head->bot_asked_at == 0)
            on_head->bot_asked_at = turn->now;
    }
    /* Most bots leave drafts alone, and one may be asked long after the push. */
    until = greatest(greatest(on_head->since, on_head->undrafted_at), on_head->bot_asked_at) +
            turn->limits->review_bot_wait;
    if (failed.count > 0)
        note(turn, textf("%s reported an error or a limit, and did not review %s.",
                         texts_listed(failed), head));
    if (silent.count > 0 && turn->now < until)
        return wait_for(turn, (Wait){"waiting_for_review", REASON_WAITING, AWAIT_REVIEW, until},
                        textf("Waiting for %s to review %s.", texts_listed(silent), head));
    if (silent.count > 0)
        note(turn, textf("%s did not review %s in time.", texts_listed(silent), head));
    return false;
}
