#include "log/line.h"

#include "log/scan.h"
#include "log/framing.h"
#include "log/phrases.h"

#define LABEL_MAX 48
#define EXTENSION_MAX 6

static bool is_decimal(char c) {
    return ascii_digit(c) || c == '.';
}

static bool is_task_name(char c) {
    return ascii_alnum(c) || c == '@' || c == '/' || c == '-' || c == '_' || c == ':';
}

static bool is_not_blank(char c) {
    return !is_blank(c);
}

/* Reads the runner's own "##[command]", and returns what follows it. */
static const char *read_command(const char *at, const char *end, Line *line) {
    const char *close = memchr(at, ']', end - at);

    if (starts(at, end, "##[error]"))
        line->marks |= MARK_FLAGGED | MARK_ERROR;
    else if (starts(at, end, "##[group]Run "))
        line->marks |= MARK_RUN;
    else if (starts(at, end, "##[endgroup]"))
        line->marks |= MARK_ENDGROUP;
    else if (starts(at, end, "##[warning]"))
        line->marks |= MARK_WARNING;
    else
        line->marks |= MARK_PROGRESS;
    return close ? close + 1 : at;
}

/* Skips one label such as "[INFO] ", Docker's "#7 1.25 " or a monorepo's "web:test: ". */
static const char *skip_label(const char *at, const char *end, Line *line) {
    const char *limit = end - at > LABEL_MAX ? at + LABEL_MAX : end;
    const char *after;

    if (starts(at, end, "[ERROR]") || starts(at, end, "[error]")) {
        line->marks |= MARK_ERROR;
        return at + strlen("[ERROR]");
    }
    if (starts(at, end, "[INFO]") || starts(at, end, "[info]"))
        return at + strlen("[INFO]");
    if (end - at > 2 && *at == '#' && ascii_digit(at[1])) {
        after = skip(skip(at + 1, end, ascii_digit), end, is_blank);
        return starts(after, end, "0x") ? at : skip(after, end, is_decimal);
    }
    if (starts(at, end, "│"))
        return at + strlen("│");
    after = skip(at, limit, is_task_name);
    if (after > at && after < limit && *after == ' ' && ascii_letter(after[-1]) &&
        memchr(at, '/', after - at)) {
        const char *script_end = skip(after + 1, limit, is_task_name);

        return script_end[-1] == ':' && script_end < end && !starts(after, end, " error") &&
                       !starts(after, end, " failed")
                   ? script_end
                   : at;
    }
    if (after - at > 4 && after < end && after[-1] == ':' && ascii_letter(after[-2])) {
        const char *colon = memchr(at, ':', after - at - 2);

        if (colon && ascii_letter(colon[1]))
            return after;
    }
    after = skip(after, limit, is_blank);
    return after > at && ascii_letter(*at) && after[-1] == ' ' && after[-2] != ':' &&
                   starts(after, end, "| ")
               ? after + 1
               : at;
}

/* The start of the extension if a file's name ends at `end`, or NULL. */
static const char *extension_before(const char *start, const char *end) {
    const char *at = end;

    while (at > start && end - at <= EXTENSION_MAX && ascii_alnum(at[-1]))
        at--;
    if (at == end || at - start < 2 || at[-1] != '.' || !ascii_letter(*at) || !is_word(at[-2]))
        return NULL;
    /* A host and port look just like a file and line. */
    if (end - at == 3 &&
        (starts(at, end, "com") || starts(at, end, "org") || starts(at, end, "net")))
        return NULL;
    return end - at == 2 && starts(at, end, "io") ? NULL : at;
}

/* Finds "file.c:12", "file.ts(12,3)" and "File.java:[12,3]". */
static uint32_t place_marks(const char *body, const char *end) {
    for (const char *dot = body; (dot = memchr(dot, '.', end - dot)) != NULL; dot++) {
        const char *after = skip(dot + 1, end, ascii_alnum);

        if (end - after < 2 || (*after != ':' && *after != '('))
            continue;
        if ((ascii_digit(after[1]) || starts(after, end, ":[")) && extension_before(body, after))
            return skip(body, dot, is_not_blank) == dot && skip(after, end, is_not_blank) < end
                       ? MARK_PLACE | MARK_LOCATED
                       : MARK_PLACE;
    }
    return 0;
}

/* Test runners shout FAIL or FAILED as a word of its own. So do build tools, of a target. */
static uint32_t shouted_marks(const char *body, const char *end) {
    for (const char *at = body; (at = memchr(at, 'F', end - at)) != NULL; at++) {
        const char *after = at + (starts(at, end, "FAILED") ? strlen("FAILED") : strlen("FAIL"));

        if (!starts(at, end, "FAIL") || (at > body && is_word(at[-1])) ||
            (after < end && (is_word(*after) || *after == '=')))
            continue;
        if (starts(body, end, "> Task ") || starts(body, end, "FAILED: "))
            return MARK_ERROR;
        return MARK_TEST;
    }
    /* "Failed Name [12 ms]" */
    return starts(body, end, "Failed ") && end[-1] == ']' && end[-2] == 's' ? MARK_TEST : 0;
}

static uint32_t symbol_marks(const char *body, const char *end) {
    static const char *const crosses[] = {"✕", "✗", "✘", "×", "✖", "●", "❌", "⨯", "𐄂", NULL};
    static const char *const ticks[] = {"✓", "✔", "√", "○", "✅", "↓", NULL};

    for (const char *const *tick = ticks; *tick; tick++)
        if (starts(body, end, *tick))
            return MARK_PASS;
    if (starts(body, end, "● Console"))
        return MARK_PASS;
    if (starts(body, end, "ℹ fail"))
        return MARK_TALLY | MARK_TEST_TALLY;
    for (const char *const *cross = crosses; *cross; cross++)
        if (starts(body, end, *cross))
            return MARK_BULLET | MARK_ERROR;
    return 0;
}

/* What the way that a message opens says about it. */
static uint32_t opening_marks(const char *body, const char *end) {
    const char *number_end = skip(body, end, ascii_digit);

    if (*body & 0x80)
        return symbol_marks(body, end);
    if ((*body == '+' || *body == '-') && end - body > 1 && ascii_letter(body[1]))
        return MARK_DETAIL;
    if (number_end > body)
        return starts(number_end, end, ") ") ? MARK_BULLET : 0;
    if (end - body > 8 && (starts(end - 7, end, " PASSED") || starts(end - 8, end, " SKIPPED")))
        return MARK_PASS;
    if (starts(body, end, "__") && end[-1] == '_') {
        const char *title = skip(body, end, is_not_blank);

        return end - title > 2 && title[1] != '_' ? MARK_BULLET : 0;
    }
    if (starts(body, end, "ERROR ") && skip(body + 6, end, is_not_blank) > body + 6 &&
        memchr(body, '.', skip(body + 6, end, is_not_blank) - body))
        return MARK_BULLET;
    return 0;
}

static uint32_t runner_marks(const char *text, const char *end) {
    if (starts(text, end, "shell: ") || starts(text, end, "with:") || starts(text, end, "env:"))
        return MARK_INPUTS;
    if (starts(text, end, "Post job cleanup.") || starts(text, end, "Cleaning up orphan processes"))
        return MARK_CLEANUP;
    return 0;
}

/* Settles marks that contradict each other. A passing test's name may hold any word. */
static uint32_t reconcile(uint32_t marks) {
    const uint32_t failure = MARK_TEST | MARK_BULLET | MARK_ERROR;

    if (marks & MARK_FLAGGED)
        marks &= ~(MARK_PASS | MARK_PROGRESS | MARK_WARNING);
    if (marks & (MARK_TEST | MARK_BULLET))
        marks &= ~(MARK_PASS | MARK_PROGRESS | MARK_WARNING);
    if (marks & MARK_ERROR)
        marks &= ~MARK_PROGRESS;
    if (marks & MARK_PASS)
        return marks & (MARK_PASS | MARK_TALLY | MARK_TEST_TALLY);
    if (marks & (MARK_WARNING | MARK_FRAME | MARK_ADVICE))
        marks &= ~(failure | MARK_BUG);
    if (marks & (MARK_INFRA | MARK_NETWORK | MARK_CONFIG))
        marks |= MARK_TROUBLE;
    return marks;
}

static bool is_count(const Line *line, const char *body, const char *end) {
    if (!line_is(line, MARK_TALLY | MARK_GENERIC))
        return false;
    /* "FAILED a.py::b - exit code 1" and "not ok 1 - retries 2 failed jobs" still name a test. */
    if (starts(body, end, "not ok") || starts(body, end, "✕") || starts(body, end, "●") ||
        starts(body, end, "rspec "))
        return false;
    for (const char *at = body; (at = memchr(at, ':', end - at)) != NULL; at++)
        if (starts(at, end, "::"))
            return false;
    return true;
}

/* A listed file or a line of quoted source, "12 | code", may hold any word. */
static bool is_quotation(const Line *line, const char *body, const char *end) {
    const char *number = starts(body, end, "> ") ? skip(body + 1, end, is_blank) : body;
    const char *number_end = skip(number, end, ascii_digit);

    if (number_end > number && starts(number_end, end, " |"))
        return true;
    return line_is(line, MARK_PATH) && !line_is(line, MARK_FLAGGED) &&
           skip(body, end, is_not_blank) == end;
}

Line line_read(const char *clean, size_t length) {
    Line line = {.text = clean, .length = (uint16_t)length};
    const char *end = clean + length;
    const char *body = starts(clean, end, "##[") ? read_command(clean, end, &line) : clean;

    body = skip(skip_label(skip(body, end, is_blank), end, &line), end, is_blank);
    line.body = (uint16_t)(body - clean);
    if (body == end) {
        line.marks &= ~MARK_ERROR;
        return line;
    }
    phrases_find(&line);
    line.marks |= opening_marks(body, end);
    if (line_is(&line, MARK_FAIL_WORD))
        line.marks |= shouted_marks(body, end);
    if (line_is(&line, MARK_NUMBERED))
        line.marks |= place_marks(body, end);
    if (extension_before(body, end))
        line.marks |= MARK_PATH;
    if (line_is(&line, MARK_TEST | MARK_BULLET) && is_count(&line, body, end))
        line.marks &= ~(MARK_TEST | MARK_BULLET);
    if (is_quotation(&line, body, end))
        line.marks &= MARK_PATH | MARK_DETAIL | MARK_FOREIGN | MARK_PROGRESS | MARK_RUN;
    line.marks = reconcile(line.marks) | runner_marks(clean, end);
    framing_read(&line);
    return line;
}
