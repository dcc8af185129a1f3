/* Splits text into words, and finds phrases among them. */
#ifndef SHIP_COMMENTS_WORDING_H
#define SHIP_COMMENTS_WORDING_H

#include "policy/values.h"
#include "text/span.h"

/*
 * A word is a run of ASCII letters and digits in lower case without its apostrophes, a :shortcode:,
 * "+1", "-1", or any one other character. A mention is "@", inline code is "`", the end of a
 * sentence is ".", and a pause within one is ",". Hyphens, slashes and emphasis only part words,
 * and what is struck out is left out.
 */
typedef struct Word {
    Text text;
    bool opens_line;
} Word;

typedef MANY(Word) Wording;

void wording_add_line(Wording *wording, Span line);
Wording wording_of(Span line);

/*
 * A phrase is slots with spaces between them, and a slot is choices with "|" between them:
 *   merge|land   either word          |please   that word or none       merg*   any ending
 *   ~            up to five words of the same sentence                  #       a number
 *   ^ and $      the start and the end of a clause
 * Gives the end of the longest phrase that starts at word `at`, or 0.
 */
int phrase_end(const Wording *wording, int at, Words phrases);
bool wording_has(const Wording *wording, Words phrases);
/* As wording_has, but passes over the words that an exception covers. */
bool wording_has_except(const Wording *wording, Words phrases, Words exceptions);
/* Whether the whole is a chain of phrases from the two lists. */
bool wording_made_of(const Wording *wording, Words phrases, Words more);

#endif
