/*
 * A question mark decides nothing: "can you fix the lint?" is an order, and "explain this" is a
 * question. What could be either is a question, since an answer changes nothing.
 */
#include "comments/question.h"

#include <string.h>

#include "comments/markdown.h"

#define COURTESIES                                                                                 \
    WORDS("please", "pls", "kindly", "just", "also", "maybe", "then", "and", "but", "so", "ok",    \
          "okay", "hey", "hi", "now", "quickly", "briefly")
#define TELLING                                                                                    \
    WORDS("explain", "explaining", "tell", "telling", "describe", "summarize", "summarise", "say", \
          "walk", "confirm", "remind", "elaborate", "recommend")
#define CHANGING                                                                                   \
    WORDS("fix", "add", "remove", "delete", "drop", "rename", "change", "update", "make", "use",   \
          "move", "replace", "revert", "undo", "rewrite", "refactor", "implement", "write",        \
          "bump", "upgrade", "resolve", "address", "apply", "rebase", "split", "extract", "try",   \
          "switch", "put", "handle", "retry", "rerun", "simplify", "mend", "correct", "document")
#define ASKING WORDS("why", "what", "how", "where", "when", "which", "who", "whose")
#define AUXILIARIES WORDS("is", "are", "was", "were", "does", "did", "has", "should", "would")

typedef struct Intent {
    bool asks, orders;
} Intent;

static bool is_gap(char c) {
    return !ascii_alnum(c);
}

static Span take_word(Span *text) {
    span_take_while(text, is_gap);
    return span_take_while(text, ascii_alnum);
}

static Span take_plain_word(Span *text) {
    Span word = take_word(text);
    while (span_is_any(word, COURTESIES))
        word = take_word(text);
    return word;
}

static Span next_word(Span text) {
    return take_plain_word(&text);
}

/* Takes "can you", "would you mind" or the like, whose first word has been read. */
static bool take_request(Span first, Span *rest) {
    Span after = *rest;
    Span second = take_word(&after);
    bool is_request =
        (span_is_any(first, WORDS("can", "could", "would", "will")) &&
         span_is_any(second, WORDS("you", "u"))) ||
        (span_is(first, "do") && span_is(second, "you") && span_is(next_word(after), "mind"));
    if (!is_request)
        return false;
    if (span_is(next_word(after), "mind"))
        take_plain_word(&after);
    *rest = after;
    return true;
}

static bool asks_for_words(Span verb, Span rest) {
    Span object = next_word(rest);
    if (span_like(rest, WORDS("* in the readme*", "* in the docs*", "* in the changelog*",
                              "* in a comment*", "* in a docstring*")))
        return false;
    return span_is_any(verb, TELLING) ||
           (span_is_any(verb, WORDS("show", "let")) && span_is_any(object, WORDS("me", "us"))) ||
           (span_is_any(verb, WORDS("see", "check", "clarify", "find", "figure", "help")) &&
            (span_is_any(object, ASKING) ||
             span_like(span_trim(rest), WORDS("if *", "whether *", "out *", "me understand*"))));
}

/* An order may follow in the same sentence. "Why does it copy and delete the file?" holds none. */
static bool goes_on_to_order(Span rest, bool is_request) {
    while (rest.length > 0) {
        Span joint = take_word(&rest);
        bool is_pause = span_at(rest, 0) == ',' || span_at(rest, 0) == ';';
        if (!is_pause && !span_is_any(joint, WORDS("and", "then")))
            continue;
        Span clause = span_first(rest, 200);
        bool is_polite = span_like(span_trim(clause), WORDS("please *", ", please *"));
        Span verb = take_plain_word(&clause);
        if (take_request(verb, &clause)) {
            verb = take_plain_word(&clause);
            if (!asks_for_words(verb, clause))
                return true;
        } else if (span_is_any(verb, CHANGING) &&
                   (is_request || is_pause || is_polite || span_is(verb, "fix"))) {
            return true;
        }
    }
    return false;
}

static void read_sentence(Span sentence, bool has_mark, Intent *intent) {
    Span word = take_plain_word(&sentence);
    bool is_request = take_request(word, &sentence);
    if (is_request)
        word = take_plain_word(&sentence);
    bool wants_words = asks_for_words(word, sentence);
    bool opens_question =
        span_is(word, "why") || span_is_any(word, AUXILIARIES) ||
        (span_is_any(word, ASKING) && (span_is_any(next_word(sentence), AUXILIARIES) ||
                                       span_is_any(next_word(sentence), WORDS("do", "s", "come"))));

    intent->asks |= wants_words || opens_question || has_mark;
    intent->orders |= (!wants_words &&
                       (is_request || span_is_any(word, CHANGING) || span_is_any(word, TELLING))) ||
                      goes_on_to_order(sentence, wants_words);
}

static void read_prose(Span line, Intent *intent) {
    size_t start = 0;
    bool in_code = false;
    for (size_t i = 0; i < line.length; i++) {
        char c = line.start[i];
        bool is_last = i + 1 == line.length;
        in_code ^= c == '`';
        if (!is_last && (in_code || !strchr(".!?", c) || !strchr(" \t!", line.start[i + 1])))
            continue;
        read_sentence((Span){line.start + start, i + 1 - start}, c == '?', intent);
        start = i + 1;
    }
}

bool is_question(Span words) {
    Markdown markdown = {0};
    Intent intent = {0};
    Span line;
    while (span_take_line(&words, &line))
        if (markdown_step(&markdown, line))
            read_prose(span_trim(buffer_span(&markdown.visible)), &intent);
    buffer_discard(&markdown.visible);
    return intent.asks && !intent.orders;
}
