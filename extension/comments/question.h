/* Tells a question from an order. */
#ifndef SHIP_COMMENTS_QUESTION_H
#define SHIP_COMMENTS_QUESTION_H

#include "text/span.h"

/* Whether the words after a mention ask something, and ask for no change. */
bool is_question(Span words);

#endif
