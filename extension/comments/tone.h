/* What a person's or a bot's words amount to. Only English is understood. */
#ifndef SHIP_COMMENTS_TONE_H
#define SHIP_COMMENTS_TONE_H

#include "policy/values.h"

typedef enum Tone {
    TONE_REQUEST, /* anything that is none of the others */
    TONE_PLAIN,   /* all of it is thanks, approval, a ping or a command for another bot */
    TONE_HOLD,    /* some part asks not to merge yet; the rest may ask for more */
    TONE_RELEASE  /* it lifts a hold, and asks nothing */
} Tone;

Tone remark_tone(Text body);

typedef enum BotWord {
    BOT_SAYS_NOTHING,
    BOT_WORKING,
    BOT_CLEAN,
    BOT_ERROR
} BotWord;

/* Of a review bot's review, comment or status. A review with findings says none of these. */
BotWord bot_word(Text body);

bool label_holds_merge(Text label);
bool title_holds_merge(Text title);

#endif
