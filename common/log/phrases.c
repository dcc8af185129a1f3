/* An Aho-Corasick automaton: one table look-up per byte, however many phrases there are. */
#include "log/phrases.h"

#include <stdlib.h>

#include "log/scan.h"

#define SYMBOLS 64
#define STATES 8192
/* Keeps the rows from competing for the same cache lines. */
#define ROW_PADDING 96
#define LETTERS 26

static uint8_t symbol_of[256];
/* By symbol first, so that finding the row need not wait for the last look-up. */
static uint16_t next_state[SYMBOLS][STATES + ROW_PADDING];
static uint32_t marks_of[STATES];
static int symbol_count = 1;
static int state_count = 1;

static uint16_t extend(uint16_t state, unsigned char c) {
    if (!symbol_of[c])
        symbol_of[c] = symbol_count++;
    /* The vocabulary is fixed, so any test would show that it has outgrown the tables. */
    if (symbol_count > SYMBOLS || state_count == STATES)
        abort();
    if (!next_state[symbol_of[c]][state])
        next_state[symbol_of[c]][state] = state_count++;
    return next_state[symbol_of[c]][state];
}

/* A phrase has at most one '#', which stands for `digit`. */
static void add_phrase(const char *at, const char *end, int digit, uint32_t marks) {
    uint16_t state = 0;

    for (; at < end; at++)
        state = extend(state, *at == '#' ? digit : *at);
    marks_of[state] |= marks;
}

static void add_phrases(const Phrases *phrases) {
    for (const char *at = phrases->list, *end; (end = strchr(at, '|')) != NULL; at = end + 1)
        for (int digit = memchr(at, '#', end - at) ? '0' : '9'; digit <= '9'; digit++)
            add_phrase(at, end, digit, phrases->marks);
}

/* Breadth first, gives each state the moves and marks of its longest proper suffix. */
static void link_suffixes(void) {
    static uint16_t queue[STATES];
    static uint16_t suffix_of[STATES];
    int queued = 1;

    for (int i = 0; i < queued; i++) {
        uint16_t state = queue[i];

        marks_of[state] |= marks_of[suffix_of[state]];
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            uint16_t child = next_state[symbol][state];
            uint16_t fallback = state ? next_state[symbol][suffix_of[state]] : 0;

            if (child) {
                suffix_of[child] = fallback;
                queue[queued++] = child;
            } else {
                next_state[symbol][state] = fallback;
            }
        }
    }
}

void phrases_prepare(void) {
    for (int letter = 0; letter < LETTERS; letter++)
        symbol_of['a' + letter] = symbol_of['A' + letter] = symbol_count++;
    for (const Phrases *phrases = log_vocabulary; phrases->list; phrases++)
        add_phrases(phrases);
    symbol_of['\t'] = symbol_of[' '];
    link_suffixes();
}

void phrases_find(Line *line) {
    unsigned edge = symbol_of['\n'];
    size_t state = next_state[edge][0];
    uint32_t marks = 0;
    uint32_t shape = 0;

    for (size_t i = line->body; i < line->length; i++) {
        unsigned symbol = symbol_of[(unsigned char)line->text[i]];
        const uint16_t *row = next_state[symbol];
        uint32_t if_letter = -(uint32_t)(symbol - 1 < LETTERS);

        state = row[state];
        marks |= marks_of[state];
        shape += (shape * 32 + symbol) & if_letter;
    }
    line->marks |= marks | marks_of[next_state[edge][state]];
    line->shape = shape;
}
