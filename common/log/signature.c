/*
 * A signature is a hash of a set of lines' fingerprints, so order and repeats do not matter. The
 * set is the best evidence that there is: failed tests, else errors, else the step's last words.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log/findings.h"

#define KEYS_MAX 2048
#define KEY_SLOTS ((size_t)2 * KEYS_MAX)
/* Fingerprints are the slow part of reading, so only this much text gets them. */
#define FINGERPRINTED_BYTES_MAX ((size_t)128 * 1024)
#define REPORT_LINES 80
/* Errors further than this before the next one did not end the step. */
#define CLUSTER_GAP 25
#define LAST_WORDS 12
#define DETAILS_MAX 4

typedef struct KeySet {
    uint64_t slots[KEY_SLOTS];
    uint64_t sum;
    int count;
} KeySet;

typedef struct Keys {
    KeySet signature;
    KeySet gist;
    size_t bytes;
    bool specific;
} Keys;

/* SplitMix64's finalizer, so that sums of similar hashes do not collide. */
static uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

static void add_key(KeySet *keys, uint64_t key) {
    size_t slot = mix(key) % KEY_SLOTS;

    while (keys->slots[slot] && keys->slots[slot] != key)
        slot = (slot + 1) % KEY_SLOTS;
    if (keys->slots[slot] == key || keys->count == KEYS_MAX)
        return;
    keys->slots[slot] = key;
    keys->sum += mix(key);
    keys->count++;
}

static void add_line(Keys *keys, const Line *line, bool names_test) {
    uint64_t key;

    keys->bytes += line->length;
    if (keys->bytes > FINGERPRINTED_BYTES_MAX)
        return;
    key = fingerprint(line, names_test);
    add_key(&keys->signature, key);
    if (memchr(line->text, '/', line->length) || memchr(line->text, '\\', line->length))
        key = portable_fingerprint(line, names_test);
    add_key(&keys->gist, key);
}

static bool states_error(const Line *line) {
    if (line_is(line, MARK_GENERIC | MARK_TALLY | MARK_ADVICE))
        return is_diagnostic(line);
    return line_is(line, MARK_ERROR) || is_diagnostic(line) ||
           (line_is(line, MARK_INFRA | MARK_CONFIG) && !line_is(line, MARK_WARNING));
}

/* What a runner printed between "this test starts" and "this test failed". */
static void add_preceding_details(Keys *keys, const Step *step, const Line *test) {
    const Line *first = test;

    while (first > step->output.begin && line_is(first - 1, MARK_DETAIL | MARK_LOCATED) &&
           !names_failed_test(step, first - 1))
        first--;
    if (first > step->output.begin && line_is(first - 1, MARK_PASS))
        while (first < test)
            add_line(keys, first++, false);
}

/* Some runners print a test's messages just before its name, others just after. */
static void add_adjoining_messages(Keys *keys, const Step *step, const Line *test) {
    for (const Line *line = test; line-- > step->output.begin && line_is(line, MARK_LOCATED) &&
                                  !names_failed_test(step, line);)
        add_line(keys, line, false);
    for (const Line *line = test + 1;
         line < step->output.end && line_is(line, MARK_LOCATED) && !names_failed_test(step, line);
         line++)
        add_line(keys, line, false);
}

static bool ends_with_colon(const Line *line) {
    return line->text[line->length - 1] == ':';
}

/* How a test failed: its report's opening, first error and first details. The rest may be noise. */
static void add_report(Keys *keys, const Step *step, const Line *test) {
    bool introduces = ends_with_colon(test);
    int opening = introduces ? 2 : test + 1 < step->output.end && test[1].body > test->body;
    int details = DETAILS_MAX;
    bool has_error = false;
    bool has_bug = false;

    for (const Line *line = test + 1; line < step->output.end && line - test <= REPORT_LINES;
         line++) {
        bool is_news = states_error(line) && (!has_error || (line_is(line, MARK_BUG) && !has_bug));

        if (names_failed_test(step, line) || line_is(line, MARK_PASS | MARK_TEST_TALLY))
            break;
        if (is_news || (opening > 0 && !line_is(line, MARK_FRAME | MARK_GENERIC)) ||
            (line_is(line, MARK_DETAIL) && details-- > 0))
            add_line(keys, line, false);
        /* "panicked at file:line:" and "Error Message:" leave the message to the next line. */
        opening = (is_news || opening > 0) && ends_with_colon(line) ? 1 + !is_news : opening - 1;
        has_error |= is_news;
        has_bug |= is_news && line_is(line, MARK_BUG);
    }
}

static void add_tests(Keys *keys, const Step *step) {
    for (const Line *line = step->output.begin; line < step->output.end; line++) {
        if (names_failed_test(step, line)) {
            add_line(keys, line, true);
            add_preceding_details(keys, step, line);
            add_adjoining_messages(keys, step, line);
            add_report(keys, step, line);
        }
    }
}

/* Linters head a file's errors with its name, and Python's last frame comes just before its error.
 */
static void add_file_above(Keys *keys, const Step *step, const Line *error) {
    for (const Line *line = error; line-- > step->output.begin && !line_is(line, MARK_ERROR);) {
        bool heads = line_is(line, MARK_PATH) && !line_is(line, MARK_PROGRESS | MARK_FRAME) &&
                     line->body < error->body;

        if (heads || (line_is(line, MARK_FRAME) && line->text[line->body] == 'F' &&
                      !line_is(line, MARK_FOREIGN)))
            add_line(keys, line, false);
        if (line->body == 0 || line_is(line, MARK_FRAME) || error - line > REPORT_LINES)
            return;
    }
}

/* Some compilers give the place, or the point, just after the error. */
static void add_error(Keys *keys, const Step *step, const Line *error) {
    bool placed = line_is(error, MARK_PLACE);

    add_line(keys, error, false);
    if (!placed)
        add_file_above(keys, step, error);
    for (const Line *line = error + 1; line < step->output.end && line - error <= DETAILS_MAX;
         line++) {
        bool places = !placed && line - error <= 2 && line_is(line, MARK_PLACE);

        if (line_is(line, MARK_ERROR | MARK_FOREIGN | MARK_GENERIC))
            return;
        if (places || line_is(line, MARK_DETAIL) || ends_with_colon(line - 1))
            add_line(keys, line, false);
        placed |= places;
    }
}

static void add_errors(Keys *keys, const Step *step) {
    int gap = 0;
    bool found = false;

    for (const Line *line = step->output.end; line-- > step->output.begin;) {
        bool in_cluster = !found || gap <= CLUSTER_GAP;

        if (states_error(line) && (in_cluster || line_is(line, MARK_BUG | MARK_FLAGGED) ||
                                   (is_diagnostic(line) && line_is(line, MARK_ERROR)))) {
            add_error(keys, step, line);
            gap = in_cluster ? 0 : gap;
            found = true;
        } else if (!line_is(line, MARK_FRAME)) {
            gap++;
        }
    }
}

/* Formatters and scripts fail without the word "error": they list files or print a diff. */
static void add_last_words(Keys *keys, const Step *step) {
    int left = LAST_WORDS;

    for (const Line *line = step->output.end; line-- > step->output.begin;) {
        if (line_is(line, MARK_PASS | MARK_PROGRESS))
            break;
        if (line_is(line, MARK_GENERIC | MARK_TALLY | MARK_ADVICE))
            continue;
        if (left-- > 0 || line_is(line, MARK_PATH))
            add_line(keys, line, false);
        keys->specific |= line_is(line, MARK_PATH | MARK_PLACE) && left >= 0;
    }
}

/* With nothing else to go on, the command and its exit code tell failures apart. */
static void add_command(Keys *keys, const Step *step) {
    if (step->header.begin < step->header.end)
        add_line(keys, step->header.begin + (step->header.begin->role == ROLE_TIMER), false);
    if (step->output.begin < step->output.end) {
        Line last = step->output.end[-1];

        if (line_is(&last, MARK_EXIT) && last.text[last.length - 1] == '.')
            last.length--;
        add_line(keys, &last, line_is(&last, MARK_EXIT));
    }
}

static void add_from_steps(Keys *keys, Lines log, bool failed, void (*add)(Keys *, const Step *)) {
    Steps steps = steps_of(log);

    for (Step step; steps_next(&steps, &step);)
        if (step.failed == failed)
            add(keys, &step);
}

static void spell(const KeySet *keys, char *hash) {
    snprintf(hash, LOG_SIGNATURE_MAX + 1, "%016" PRIx64, mix(keys->sum + 1));
}

bool find_signature(Lines log, LogReading *reading) {
    Keys *keys = calloc(1, sizeof *keys);

    if (!keys)
        return false;
    add_from_steps(keys, log, true, add_tests);
    if (keys->signature.count == 0)
        add_from_steps(keys, log, true, add_errors);
    keys->specific = keys->signature.count > 0;
    if (keys->signature.count == 0)
        add_from_steps(keys, log, true, add_last_words);
    /* What follows comes from the job, and not from the command's own output. */
    reading->gist[0] = '\0';
    if (keys->gist.count > 0)
        spell(&keys->gist, reading->gist);
    if (!keys->specific) {
        add_from_steps(keys, log, false, add_tests);
        add_from_steps(keys, log, true, add_command);
    }
    reading->specific = keys->specific;
    spell(&keys->signature, reading->signature);
    free(keys);
    return true;
}
