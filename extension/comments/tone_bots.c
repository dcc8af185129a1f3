/*
 * Review bots' notices. A review may discuss errors and rate limits, or quote another notice, so a
 * notice counts only as a bot's own marker, or where it opens the text.
 */
#include "comments/tone.h"

#include "comments/fence.h"
#include "comments/wording.h"

#define MAX_BODY_BYTES ((size_t)256 * 1024)
#define OPENING_BYTES 300
#define CLOSING_BYTES 60
#define CODEX_TABLE "<!-- codex-pull-request-review-summary -->"
#define MARKER "<!-- This is an auto-generated comment: "

/* clang-format off */
#define BOT "copilot|codex|gemini|bugbot|greptile|sourcery|coderabbit|cursor"

static const char *const errors[] = {
    "|" BOT " review |was skipped|failed|paused|canceled|cancelled $", "reviews paused $", "review rate limited $",
    "|review rate limit exceeded|reached $", "review limit reached", "action not completed $", "insufficient |review|usage credits",
    BOT " ~ encountered|hit an error", BOT " ~ unable|able to review|generate|create|complete|run",
    BOT " couldnt|cannot|cant|failed |to review|run|complete", BOT " could not review|run|complete", "bugbot |is paused|disabled",
    "|sorry |@ |, you|youve |have reached|exceeded|hit|used your|the ~ limit|limits|quota|budget",
    "~ has reached the # credit limit", "~ used all # credits", "this pr is too large for " BOT, "codex review , unknown error",
    "|" BOT " usage limit|limits |have|has |been reached",
    "codex review , something went wrong", "to use codex here", "skipping bugbot", "bugbot ~ limit reached",
    "sorry |@ |, ~ pull request is larger|too", "sorry |@ |, ~ unable|able to review|fetch", "too many files changed for review",
    "your |free trial has ended|expired", "the consumer version of gemini code assist on github has been sunset",
    NULL};

static const char *const workings[] = {
    "|" BOT " review |is queued|started|triggered|running|pending $", "|" BOT " review |is in progress $", "currently processing new changes",
    BOT " |ai is reviewing|analyzing|working", BOT " |has started reviewing", "action|actions performed |review|full |review triggered",
    NULL};

static const char *const clean_openings[] = {
    "review complete|completed|approved |. $", "no issues|bugs found $",
    "codex review , didnt find any |major issues", "bugbot reviewed your changes and found no |new bugs|issues",
    "hey |there|@ |, ive reviewed your changes and they look great", "actionable comments posted , 0",
    NULL};

/* These follow a summary of the change. */
static const char *const clean_lines[] = {
    "no actionable comments were generated",
    "copilot reviewed # out of # changed files|file in this pull request and generated no |new comments",
    "# file|files reviewed , no|0 comments", "approval recommended $", "comments generated , 0",
    NULL};

static const char *const finding_lines[] = {
    "outside diff range |and |nitpick comments", "nitpick|duplicate comments , #",
    "changes recommended $", "needs a closer look $", NULL};

/* Gemini ends its summary so. */
static const char *const clean_closings[] = {"i have no |additional|further feedback |to |provide .", "no feedback is provided .", NULL};
/* clang-format on */

static BotWord marked_word(Span line) {
    if (!span_take(&line, MARKER))
        return BOT_SAYS_NOTHING;
    if (span_starts(line, "review in progress by"))
        return BOT_WORKING;
    return span_take_any(
               &line, WORDS("rate limited by", "skip review by", "failure by", "review paused by"))
               ? BOT_ERROR
               : BOT_SAYS_NOTHING;
}

/* Without the quote marks, tags, alert names and emoji that come before a line's words. */
static Span undecorated(Span line) {
    while (line.length > 0 && !ascii_alnum(line.start[0]) && line.start[0] != '`') {
        if (span_starts(line, "<") || span_starts(line, "[!"))
            span_take_field(&line, ">]");
        else
            line = span_from(line, 1);
    }
    return line;
}

static BotWord opening_word(const Wording *words) {
    if (phrase_end(words, 0, errors))
        return BOT_ERROR;
    if (phrase_end(words, 0, workings))
        return BOT_WORKING;
    return phrase_end(words, 0, clean_openings) ? BOT_CLEAN : BOT_SAYS_NOTHING;
}

/* Codex keeps one comment up to date, with a row for its review. */
static BotWord codex_row_word(Span table) {
    Span row = span_from(table, span_find(table, span_of("**Code Review**")));
    span_take_field(&row, "|");
    Span status = span_take_until(&row, "|\n");
    if (span_has(status, "**Completed**"))
        return BOT_CLEAN;
    if (span_has(status, "**Failed**"))
        return BOT_ERROR;
    return span_has(status, "**Running**") ? BOT_WORKING : BOT_SAYS_NOTHING;
}

static bool line_says_clean(Span line, const Wording *opening) {
    if (span_starts(line, ">"))
        return false;
    if (phrase_end(opening, 0, clean_lines))
        return true;
    Span end = span_from(line, line.length > CLOSING_BYTES ? line.length - CLOSING_BYTES : 0);
    Wording closing = wording_of(end);
    return wording_has(&closing, clean_closings);
}

BotWord bot_word(Text body) {
    Span text = span_clip(span_of(body), MAX_BODY_BYTES);
    if (span_starts(span_trim_start(text), CODEX_TABLE))
        return codex_row_word(text);
    BotWord word = BOT_SAYS_NOTHING;
    Fence fence = {0};
    bool opened = false;
    bool has_findings = false;
    Span line;
    while (span_take_line(&text, &line)) {
        if (fence_step(&fence, line))
            continue;
        BotWord marked = marked_word(span_trim(line));
        if (marked != BOT_SAYS_NOTHING)
            return marked;
        Wording words = wording_of(span_clip(undecorated(line), OPENING_BYTES));
        if (!opened)
            word = opening_word(&words);
        opened |= words.count > 0;
        if (word == BOT_SAYS_NOTHING && line_says_clean(line, &words))
            word = BOT_CLEAN;
        has_findings |= phrase_end(&words, 0, finding_lines) > 0;
    }
    return word == BOT_CLEAN && has_findings ? BOT_SAYS_NOTHING : word;
}
