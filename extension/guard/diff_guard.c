/*
 * Each rule weighs a file's removed lines against its added ones. A line that only moved weighs
 * nothing, so a renamed test, a changed expectation or a repaired step comes out even.
 */
#include "guard/diff_guard.h"

#include <stdio.h>

#include "text/buffer.h"
#include "guard/consent.h"
#include "guard/setting_lines.h"
#include "guard/test_lines.h"

#define MAX_DIFF_BYTES ((size_t)8 * 1024 * 1024)
#define MAX_REQUEST_BYTES ((size_t)256 * 1024)
#define MAX_LISTED 10
#define TESTS (FILE_TEST | FILE_SOURCE)
#define TOOLS (FILE_CI | FILE_SETTINGS)
#define LOOSENING (WEAKENING_CI | WEAKENING_SETTINGS)

typedef struct Rule {
    long (*weigh)(const DiffFile *file, const DiffLine *line);
    const char *finding;
    unsigned roles;
    unsigned allowed_by;
    char harmful_sign;
} Rule;

/* clang-format off */
static const Rule rules[] = {
    {weigh_skips, "skips a test", TESTS, WEAKENING_SKIP_TESTS, '+'},
    {weigh_focus, "runs only some of its tests", TESTS, 0, '+'},
    {weigh_test_cases, "removes or comments out a test", TESTS, WEAKENING_REMOVE_TESTS, '-'},
    {weigh_assertions, "removes an assertion without replacing it", TESTS, WEAKENING_REMOVE_ASSERTIONS, '-'},
    {weigh_tolerance, "lets a failure pass", TOOLS | FILE_TEST, LOOSENING, '+'},
    {weigh_switches_off, "switches a check off", TOOLS, LOOSENING, '+'},
    {weigh_checks, "no longer runs a check", TOOLS | FILE_TEST, LOOSENING | WEAKENING_REMOVE_TESTS, '-'},
    {weigh_jobs, "removes a job", FILE_CI, WEAKENING_CI, '-'},
    {weigh_steps, "removes a step", FILE_CI, WEAKENING_CI, '-'},
    {weigh_triggers, "removes a trigger", FILE_CI, WEAKENING_CI, '-'},
    {weigh_matrix, "covers fewer jobs", FILE_CI, WEAKENING_CI, '-'},
    {weigh_exclusions, "excludes more from a check", TOOLS, LOOSENING | WEAKENING_SKIP_TESTS, '+'},
    {weigh_whole_suites, "narrows which tests run", TOOLS, LOOSENING | WEAKENING_SKIP_TESTS, '-'},
    {weigh_strictness, "makes a check less strict", TOOLS, LOOSENING, '-'},
    {weigh_thresholds, "lowers a coverage threshold", TOOLS, WEAKENING_COVERAGE, '-'},
};
/* clang-format on */

typedef struct Review {
    Consent consent;
    Buffer reason;
    size_t finding_count;
} Review;

static void add_printable(Buffer *out, Span text, size_t most) {
    text = span_clip(text, most);
    for (size_t i = 0; i < text.length; i++)
        buffer_add_char(out, (char)((unsigned char)text.start[i] < ' ' ? ' ' : text.start[i]));
}

static void report(Review *review, Span path, const char *finding, const DiffLine *line) {
    if (++review->finding_count > MAX_LISTED) {
        buffer_add_text(&review->reason,
                        review->finding_count == MAX_LISTED + 1 ? "; and more" : "");
        return;
    }
    buffer_add_text(&review->reason, review->finding_count > 1 ? "; " : "");
    add_printable(&review->reason, path, 200);
    buffer_add_char(&review->reason, ' ');
    buffer_add_text(&review->reason, finding);
    if (line) {
        buffer_add_text(&review->reason, " (");
        add_printable(&review->reason, line->text, 80);
        buffer_add_char(&review->reason, ')');
    }
}

/* In CI files a job's or a step's name is on a nearby line. */
static bool is_requested(const Review *review, unsigned weakenings, const DiffFile *file,
                         const DiffLine *line) {
    enum {
        NEARBY = 6
    };
    Span subjects[3 + 2 * NEARBY] = {file->old_path};
    size_t count = 1;
    if (line) {
        subjects[count++] = line->text;
        subjects[count++] = line->parent;
    }
    if (line && file->role == FILE_CI) {
        size_t at = (size_t)(line - file->lines);
        for (size_t i = at > NEARBY ? at - NEARBY : 0; i < at + NEARBY && i < file->line_count; i++)
            if (line->sign == '+' || file->lines[i].sign == '-')
                subjects[count++] = file->lines[i].text;
    }
    return consent_covers(&review->consent, weakenings, subjects, count);
}

static bool is_change(const DiffLine *line) {
    return ascii_among(line->sign, "+-") && line->move == MOVE_NONE;
}

/*
 * Resolving a conflict drops one of two versions of a line. But where each side added a test, both
 * belong in the result.
 */
static bool is_losing_version(const Rule *rule, const DiffLine *line) {
    return line->in_conflict && line->sign == '-' && rule->weigh != weigh_test_cases;
}

static bool apply_rule(Review *review, const Rule *rule, const DiffFile *file) {
    const DiffLine *first = NULL;
    long balance = 0;
    for (const DiffLine *line = file->lines; line < file->lines + file->line_count; line++) {
        if (!is_change(line) || is_losing_version(rule, line) ||
            ((rule->roles & TOOLS) && span_like(line->text, WORDS("#*", "//*"))))
            continue;
        long weight = rule->weigh(file, line);
        if (line->sign != rule->harmful_sign) {
            balance -= weight;
        } else if (weight > 0 && !is_requested(review, rule->allowed_by, file, line)) {
            balance += weight;
            first = first ? first : line;
        }
    }
    if (balance > 0)
        report(review, file->new_path, rule->finding, first);
    return balance > 0;
}

static bool mostly_moved(const DiffFile *file) {
    size_t moved = 0;
    for (size_t i = 0; i < file->line_count; i++)
        moved += file->lines[i].move != MOVE_NONE;
    return moved > 0 && moved * 2 >= file->line_count - 1;
}

/* Deleted, or renamed so that nothing runs it any more. */
static bool is_lost(const DiffFile *file, FileRole old_role) {
    if (file->created || !(old_role & (FILE_TEST | FILE_CI | FILE_SHIP)))
        return false;
    if (old_role == FILE_TEST && file_supports_tests(file->old_path))
        return false;
    if (file->deleted)
        return !mostly_moved(file);
    if (old_role == FILE_TEST && file->role == FILE_SOURCE)
        return false;
    return file->role != old_role ||
           (file_is_named_as_test(file->old_path) && !file_is_named_as_test(file->new_path));
}

static bool each_test_is_requested(const Review *review, DiffFile *file) {
    bool has_tests = false;
    test_lines_annotate(file);
    for (const DiffLine *line = file->lines; line < file->lines + file->line_count; line++) {
        if (weigh_test_cases(file, line) == 0)
            continue;
        if (!is_requested(review, WEAKENING_REMOVE_TESTS, file, line))
            return false;
        has_tests = true;
    }
    return has_tests;
}

static void review_loss(Review *review, DiffFile *file, FileRole old_role) {
    if (file->deleted && old_role == FILE_TEST && each_test_is_requested(review, file))
        return;
    unsigned allowed_by = WEAKENING_REMOVE_TESTS;
    if (old_role != FILE_TEST)
        allowed_by = old_role == FILE_CI ? WEAKENING_CI : WEAKENING_SHIP;
    if (!is_requested(review, allowed_by, file, NULL))
        report(review, file->old_path,
               file->deleted ? "is deleted" : "is renamed so that it no longer runs", NULL);
}

static void review_ship_file(Review *review, const DiffFile *file) {
    for (const DiffLine *line = file->lines; line < file->lines + file->line_count; line++) {
        if (is_change(line) && !line_is_comment(line->text) && line_sets_ship_gate(line) &&
            !is_requested(review, WEAKENING_SHIP, file, line)) {
            report(review, file->new_path, "changes ship's own gates", line);
            return;
        }
    }
}

/* A new workflow only adds checks, however lenient they are. */
static bool only_adds_checks(const DiffFile *file) {
    if (!file->created || file->role != FILE_CI)
        return false;
    for (size_t i = 0; i < file->line_count; i++)
        if (file->lines[i].move != MOVE_NONE)
            return false;
    return true;
}

static void review_file(Review *review, DiffFile *file) {
    FileRole old_role = file_role(file->old_path);
    if (file->role == FILE_SOURCE && old_role == FILE_SOURCE && !span_ends(file->new_path, ".rs"))
        return;
    if (is_lost(file, old_role)) {
        review_loss(review, file, old_role);
        return;
    }
    if (only_adds_checks(file) ||
        (file->deleted && file_supports_tests(file->old_path) && file->role == FILE_TEST))
        return;
    if (file->role & TESTS)
        test_lines_annotate(file);
    else
        setting_lines_annotate(file);
    if (file->role == FILE_SHIP)
        review_ship_file(review, file);
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if ((rules[i].roles & file->role) && apply_rule(review, &rules[i], file))
            return;
    const DiffLine *hidden = file->role & TESTS ? test_line_commented_out(file) : NULL;
    if (hidden &&
        !is_requested(review, WEAKENING_SKIP_TESTS | WEAKENING_REMOVE_TESTS, file, hidden))
        report(review, file->new_path, "comments out a test", hidden);
}

static Text copy_of(Span text) {
    return textf("%.*s", (int)text.length, text.start);
}

static void list_if_guarded(Texts *guarded, const DiffFile *file) {
    if (!file->created && (file_role(file->old_path) & ~FILE_SOURCE))
        *APPEND(*guarded) = copy_of(file->old_path);
    else if (file->role & (TOOLS | FILE_SHIP))
        *APPEND(*guarded) = copy_of(file->new_path);
}

DiffReview review_diff(Text diff, Text requests) {
    DiffReview result = {0};
    Review review = {0};
    Diff changes = {0};
    Span text = span_of(diff);
    Span asked = span_of(requests);
    if (asked.length > MAX_REQUEST_BYTES) {
        asked = span_from(asked, asked.length - MAX_REQUEST_BYTES);
        span_take_until(&asked, "\n");
    }
    consent_read(asked, &review.consent);
    if (text.length <= MAX_DIFF_BYTES && diff_read(text, &changes))
        for (size_t i = 0; i < changes.file_count; i++)
            review_file(&review, &changes.files[i]);
    else
        report(&review, span_of("The diff"), "is too large to inspect", NULL);
    for (size_t i = 0; i < changes.file_count; i++)
        list_if_guarded(&result.guarded, &changes.files[i]);
    result.suspicion = copy_of(buffer_span(&review.reason));
    buffer_discard(&review.reason);
    diff_free(&changes);
    return result;
}
