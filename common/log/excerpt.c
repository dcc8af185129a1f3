/* Fills the excerpt with the best lines that say something new, and prints them in order. */
#include <stdlib.h>

#include "log/scan.h"
#include "log/findings.h"
#include "log/rank.h"

#define SHOWN_ERROR_MAX 640
#define SHOWN_OTHER_MAX 220
/* Of an indent, or of the rule on either side of a heading. */
#define INDENT_MAX 12
#define RULE_MAX 4
/* The message after a test's name is left out if this much of it has been shown already. */
#define STALE_END_MIN 60
/* The rest of a line, or one that says nothing new, is worth this much less than its news. */
#define WHOLE_DELAY 60
#define SMALL_GAP 64
#define ROOM_MIN 24
#define PAIR_BITS (1 << 17)
#define EXAMINED_BYTES_MAX ((size_t)96 * 1024)
#define ELLIPSIS " ..."
#define GAP "...\n"
#define LENGTH(literal) (sizeof(literal) - 1)

typedef struct Selection {
    Lines log;
    size_t room;
    size_t examined;
    /* Per line: how many of its bytes are shown, and the next line with the same score. */
    uint16_t *shown;
    int *next;
    int first[SCORE_MAX + 1];
    /* The pairs of neighbouring words that have been shown. */
    uint8_t pairs[PAIR_BITS / 8];
} Selection;

static bool is_rule(char c) {
    return c == '_' || c == '=';
}

static const char *visible_start(const Line *line) {
    bool ruled = is_rule(*line->text);
    const char *text = skip(line->text, line->text + line->length, ruled ? is_rule : is_blank);
    int most = ruled ? RULE_MAX : INDENT_MAX;

    return text - line->text > most ? text - most : line->text;
}

static size_t visible_length(const Line *line) {
    const char *start = visible_start(line);
    size_t length = line->text + line->length - start;
    size_t rule = 0;

    while (rule < length && is_rule(start[length - 1 - rule]))
        rule++;
    return rule > RULE_MAX ? length - rule + RULE_MAX : length;
}

static size_t shortened(const Line *line, size_t length) {
    const char *text = visible_start(line);

    if (length >= visible_length(line))
        return visible_length(line);
    while (is_continuation(text[length]))
        length--;
    return length;
}

/* Returns where the last pair of words that is new to the excerpt ends, or 0 if none is. */
static size_t walk_pairs(Selection *selection, const char *text, size_t length, bool remember) {
    const char *end = text + length;
    uint32_t previous = 0;
    size_t news_end = 0;

    for (const char *at = text; at < end; at++) {
        uint32_t word = 0;
        uint32_t bit;

        if (!is_word(*at))
            continue;
        for (; at < end && is_word(*at); at++)
            word = word * 31 + (unsigned char)*at;
        bit = (previous * 8191 + word) * UINT32_C(2654435761) / (UINT32_MAX / PAIR_BITS + 1);
        if (!(selection->pairs[bit / 8] & (1 << bit % 8)))
            news_end = at - text;
        if (remember)
            selection->pairs[bit / 8] |= 1 << bit % 8;
        previous = word;
        if (at == end)
            break;
    }
    return news_end;
}

static size_t cost_of(const Line *line, size_t shown) {
    return shown ? shown + 1 + (shown < visible_length(line) ? LENGTH(ELLIPSIS) : 0) : 0;
}

/* Shows a line, or more of it, if there is room. Every run of lines pays for one gap mark. */
static bool show(Selection *selection, int index, size_t length) {
    const Line *line = &selection->log.begin[index];
    size_t cost = cost_of(line, length);
    size_t refund = cost_of(line, selection->shown[index]);

    if (!selection->shown[index]) {
        bool joins_previous = index > 0 && selection->shown[index - 1];
        bool joins_next = line + 1 < selection->log.end && selection->shown[index + 1];

        cost += LENGTH(GAP);
        refund += (joins_previous + joins_next) * LENGTH(GAP);
    }
    if (cost > selection->room + refund)
        return false;
    selection->room = selection->room + refund - cost;
    selection->shown[index] = (uint16_t)length;
    return true;
}

/* Brackets, carets and the like say nothing new, but a block reads badly without them. */
static void close_gap(Selection *selection, int index, int direction) {
    int count = (int)(selection->log.end - selection->log.begin);
    int bytes = 0;
    int at;

    for (at = index + direction; at >= 0 && at < count && !selection->shown[at]; at += direction) {
        bytes += selection->log.begin[at].length;
        if (bytes > SMALL_GAP || selection->log.begin[at].score <= SCORE_NOISE)
            return;
    }
    if (at >= 0 && at < count)
        while ((at -= direction) != index)
            show(selection, at, selection->log.begin[at].length);
}

static void show_news(Selection *selection, int index) {
    const Line *line = &selection->log.begin[index];
    const char *text = visible_start(line);
    size_t length =
        shortened(line, line_is(line, MARK_ERROR | MARK_TEST | MARK_TROUBLE | MARK_LOCATED)
                            ? SHOWN_ERROR_MAX
                            : SHOWN_OTHER_MAX);
    const char *dash = memmem(text, length, " - ", 3);
    size_t news_end;

    if (selection->shown[index] || selection->examined > EXAMINED_BYTES_MAX)
        return;
    selection->examined += length + 16;
    news_end = walk_pairs(selection, text, length, false);
    if (news_end == 0 && !line_is(line, MARK_EXIT | MARK_DETAIL))
        return;
    if (dash && line_is(line, MARK_TEST | MARK_BULLET) && length - news_end >= STALE_END_MIN &&
        news_end > 0)
        length = text + news_end > dash ? news_end : (size_t)(dash - text);
    if (!show(selection, index, length))
        return;
    walk_pairs(selection, text, length, true);
    close_gap(selection, index, -1);
    close_gap(selection, index, 1);
}

static void show_whole(Selection *selection, int index) {
    show(selection, index, selection->log.begin[index].length);
}

static void offer(Selection *selection, int score, void (*take)(Selection *, int)) {
    if (score <= SCORE_NOISE || score > SCORE_MAX)
        return;
    for (int index = selection->first[score]; index >= 0 && selection->room >= ROOM_MIN;
         index = selection->next[index])
        take(selection, index);
}

/* Among equals, later lines come first: they are nearer to the failure. */
static void sort_by_score(Selection *selection) {
    memset(selection->first, -1, sizeof selection->first);
    for (int index = 0; index < selection->log.end - selection->log.begin; index++) {
        int score = selection->log.begin[index].score;

        selection->next[index] = selection->first[score];
        selection->first[score] = index;
    }
}

static char *append(char *out, const char *text, size_t length) {
    memcpy(out, text, length);
    return out + length;
}

static void print(const Selection *selection, char *excerpt) {
    char *out = excerpt;

    for (int index = 0; index < selection->log.end - selection->log.begin; index++) {
        const Line *line = &selection->log.begin[index];
        size_t shown = selection->shown[index];

        if (!shown)
            continue;
        if (out > excerpt && !selection->shown[index - 1])
            out = append(out, GAP, LENGTH(GAP));
        out = append(out, shown == line->length ? line->text : visible_start(line), shown);
        if (shown < visible_length(line))
            out = append(out, ELLIPSIS, LENGTH(ELLIPSIS));
        *out++ = '\n';
    }
    *out = '\0';
}

bool find_excerpt(Lines log, LogReading *reading) {
    size_t count = log.end - log.begin;
    Selection selection = {.log = log,
                           .room = LOG_EXCERPT_MAX,
                           .shown = calloc(count + 1, sizeof(uint16_t)),
                           .next = calloc(count + 1, sizeof(int))};
    bool allocated = selection.shown && selection.next;

    if (allocated) {
        rank_lines(log, false);
        sort_by_score(&selection);
        for (int score = SCORE_MAX; score > -WHOLE_DELAY; score--) {
            offer(&selection, score, show_news);
            offer(&selection, score + WHOLE_DELAY, show_whole);
        }
        print(&selection, reading->excerpt);
    }
    free(selection.shown);
    free(selection.next);
    return allocated;
}
