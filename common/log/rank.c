/*
 * Each kind of evidence starts high and loses a point for every so many bytes of that kind. Taking
 * the best lines therefore gives every kind a share, and a scarce kind leaves its room to the rest.
 */
#include "log/rank.h"

#include "log/scan.h"

#define SCORE_FRAMING 250
#define SCORE_SCRIPT 40
#define SCORE_PLAIN 32
/* In a step that passed, lines that score less are not shown even when there is room. */
#define SCORE_RELEVANT 24
/* The excerpt shortens long lines, so they are not charged in full. */
#define CHARGE_MAX 240
/* How many lines after a failed test's name can still belong to its report. */
#define REPORT_LINES 120
#define AFTER_LINES 24
#define SHAPE_SLOTS 8192
#define ENDING_LENGTH 24
#define ECHO_SLOTS 256
#define LAST_WORDS_BYTES 2048
#define SCORE_FIRST_ECHO 165
#define SCORE_REPORT_END 110
#define SCORE_JOB_END 200
#define JOB_END_LINES 3
#define REPEATS_MAX 8
/* Where the tail starts again, for the last words of an earlier command. */
#define EARLIER_TAIL_BYTES 768
#define COMMAND_END_LINES 12

typedef enum Kind {
    KIND_TEST,
    KIND_BULLET,
    KIND_NEW_FILE,
    KIND_DIAGNOSTIC,
    KIND_REPORTED_ERROR,
    KIND_REPORTED_DETAIL,
    KIND_REPORT,
    KIND_AFTER,
    KIND_FIRST_ERROR,
    KIND_TALLY,
    KIND_STRAY_ERROR,
    KIND_TROUBLE,
    KIND_TAIL,
    KIND_RED,
    KIND_RARE,
    KINDS
} Kind;

static const struct {
    int start;
    int loss_per_kib;
    int floor;
} worth[KINDS] = {
    [KIND_TEST] = {220, 32, 100},          [KIND_BULLET] = {220, 57, 100},
    [KIND_NEW_FILE] = {215, 32, 100},      [KIND_DIAGNOSTIC] = {205, 39, 90},
    [KIND_REPORTED_ERROR] = {210, 51, 80}, [KIND_REPORTED_DETAIL] = {185, 51, 60},
    [KIND_AFTER] = {175, 26, 70},          [KIND_FIRST_ERROR] = {175, 171, 0},
    [KIND_TALLY] = {230, 171, 50},         [KIND_STRAY_ERROR] = {195, 51, 70},
    [KIND_TROUBLE] = {140, 43, 45},        [KIND_TAIL] = {200, 32, 0},
    [KIND_REPORT] = {175, 26, 70},         [KIND_RED] = {180, 26, 50},
    [KIND_RARE] = {110, 12, 40},
};

typedef struct Ranking {
    bool unfinished;
    int spent[KINDS];
    /* Differs from step to step, so that a step is not blamed for repeating another. */
    uint32_t salt;
    /* The shapes seen lately. A collision only forgets one. */
    uint32_t shapes[SHAPE_SLOTS];
    uint8_t repeats[SHAPE_SLOTS];
} Ranking;

static void lift(Line *line, int score) {
    if (score > line->score)
        line->score = (uint8_t)score;
}

static uint32_t hash_of(const char *at, const char *end) {
    uint32_t hash = 0;

    for (; at < end; at++)
        hash = hash * 33 + (unsigned char)*at;
    return hash;
}

/* Lines with the same ending tend to be one message about different things. */
static uint32_t ending_of(const Line *line) {
    const char *end = line->text + line->length;

    return hash_of(line->length > ENDING_LENGTH ? end - ENDING_LENGTH : line->text, end);
}

/* Lines with the same first word tend to be one routine. */
static uint32_t first_word_of(const Line *line) {
    const char *end = line->text + line->length;
    const char *word = line->text + line->body;

    while (word < end && !ascii_letter(*word))
        word++;
    return hash_of(word, skip(word, end, ascii_letter));
}

/* How many times this shape has been seen before, up to a few. */
static inline int repeats_of(Ranking *ranking, uint32_t shape, Kind kind) {
    uint32_t key = (shape + kind + ranking->salt) * UINT32_C(2654435761);
    uint32_t slot = key / (UINT32_MAX / SHAPE_SLOTS + 1);

    if (ranking->shapes[slot] != key) {
        ranking->shapes[slot] = key;
        ranking->repeats[slot] = 0;
    } else if (ranking->repeats[slot] < REPEATS_MAX) {
        ranking->repeats[slot]++;
    }
    return ranking->repeats[slot];
}

/* Returns the score given. A repeat is worth less, and takes little from its kind's share. */
static inline int award(Ranking *ranking, Line *line, Kind kind, int penalty) {
    int repeats =
        repeats_of(ranking, kind == KIND_DIAGNOSTIC ? ending_of(line) : line->shape, kind);
    int charge = line->length < CHARGE_MAX ? line->length + 1 : CHARGE_MAX;
    int score = worth[kind].start - ranking->spent[kind] * worth[kind].loss_per_kib / 1024;

    if (score < worth[kind].floor)
        score = worth[kind].floor;
    score -= penalty + repeats * score * (kind <= KIND_BULLET ? 4 : 9) / 128;
    ranking->spent[kind] += repeats > 1 ? charge / 8 : charge;
    lift(line, score);
    return score;
}

static bool is_noise(const Line *line) {
    if (line_is(line, MARK_TALLY | MARK_ERROR))
        return false;
    return line->body == line->length || line_is(line, MARK_PASS | MARK_PROGRESS | MARK_ADVICE) ||
           (line_is(line, MARK_FOREIGN) && line_is(line, MARK_FRAME));
}

/* The line before an error often names its file or its task. */
static inline void lift_lead_in(const Step *step, Line *line, int score) {
    for (int back = 1; back <= 3 && line - back >= step->output.begin; back++)
        if (!is_noise(line - back))
            lift(line - back,
                 score - (line_is(line - back, MARK_PATH | MARK_PLACE) ? 5 : 35) - 15 * back);
}

/* Every file with errors deserves a line before any file gets its tenth. */
static Kind diagnostic_kind(Ranking *ranking, const Line *line) {
    const char *body = line->text + line->body;
    const char *dot = memchr(body + 1, '.', line->length - line->body - 1);
    uint32_t file = dot ? hash_of(dot - body > ENDING_LENGTH ? dot - ENDING_LENGTH : body, dot) : 0;

    return repeats_of(ranking, file, KINDS) ? KIND_DIAGNOSTIC : KIND_NEW_FILE;
}

/* From the top, because the first failure tends to cause the later ones. True if a test failed. */
static bool rank_reports(Ranking *ranking, const Step *step) {
    int since_test = REPORT_LINES;
    int since_anchor = REPORT_LINES;
    int frames = 0;

    for (Line *line = step->output.begin; line < step->output.end; line++) {
        bool in_report = ++since_test < REPORT_LINES;

        since_anchor++;
        line->score = is_noise(line) ? SCORE_NOISE : SCORE_PLAIN;
        if (line_is(line, MARK_PASS)) {
            /* Where a report ends matters to the signature, so the cutter must keep this line. */
            line->score = in_report && ranking->unfinished ? SCORE_REPORT_END : SCORE_NOISE;
            since_test = since_anchor = REPORT_LINES;
        } else if (line->role == ROLE_TIMER) {
            since_test = since_anchor = REPORT_LINES;
        } else if (names_failed_test(step, line)) {
            award(ranking, line, line_is(line, MARK_TEST) ? KIND_TEST : KIND_BULLET, 0);
            since_test = since_anchor = frames = 0;
        } else if (is_diagnostic(line) || (in_report && line_is(line, MARK_ERROR))) {
            Kind kind = is_diagnostic(line) ? diagnostic_kind(ranking, line) : KIND_REPORTED_ERROR;
            int doubt = line_is(line, MARK_ERROR) || in_report ? 0 : 30;

            lift_lead_in(step, line, award(ranking, line, kind, doubt));
            since_anchor = frames = 0;
        } else if (is_noise(line) || (line_is(line, MARK_FRAME) && ++frames > 3)) {
            continue;
        } else if (in_report && line_is(line, MARK_DETAIL | MARK_PLACE)) {
            award(ranking, line, KIND_REPORTED_DETAIL, 0);
        } else if (line_is(line, MARK_ERROR) && since_anchor >= AFTER_LINES) {
            award(ranking, line, KIND_FIRST_ERROR, 0);
        } else if (in_report && since_anchor < 2 * AFTER_LINES) {
            award(ranking, line, KIND_REPORT, 2 * since_anchor);
        } else if (since_anchor < AFTER_LINES) {
            award(ranking, line, KIND_AFTER, 3 * since_anchor);
        }
    }
    return ranking->spent[KIND_TEST] + ranking->spent[KIND_BULLET] > 0;
}

static void lift_sequel(const Step *step, Line *line, int score) {
    for (int on = 1; on <= 8 && line + on < step->output.end; on++) {
        Line *next = line + on;

        if (line_is(next, MARK_PASS | MARK_PROGRESS | MARK_ERROR))
            return;
        if (!is_noise(next))
            lift(next, score - (line_is(next, MARK_PLACE) && on < 3 ? 0 : 20) - 7 * on);
    }
}

/* From the bottom, because an error that the step outlived by long did not end it. */
static void rank_ending(Ranking *ranking, const Step *step, bool tests_failed) {
    const int tail_bytes = worth[KIND_TAIL].start * 1024 / worth[KIND_TAIL].loss_per_kib;
    int earlier_tail = EARLIER_TAIL_BYTES;
    const Line *timer = NULL;
    int doubt = 0;

    for (Line *line = step->output.end; line-- > step->output.begin;) {
        /* What was printed before a test passed is likely that test's own noise. */
        if (line_is(line, MARK_PASS) && tests_failed)
            doubt = 50;
        if (line->role == ROLE_TIMER) {
            timer = line;
            doubt = 0;
        }
        /* With no verdict to go by, an earlier command that ended on an error has a tail too. */
        if (timer && timer - line <= COMMAND_END_LINES && line_is(line, MARK_ERROR | MARK_TALLY) &&
            ranking->spent[KIND_TAIL] > earlier_tail) {
            ranking->spent[KIND_TAIL] = earlier_tail;
            earlier_tail += EARLIER_TAIL_BYTES / 4;
            timer = NULL;
        }
        if (is_noise(line)) {
            lift(line, step->output.end - line < 6 ? 100 : 0);
            continue;
        }
        if (line_is(line, MARK_TALLY | MARK_EXIT)) {
            award(ranking, line, KIND_TALLY, line_is(line, MARK_PASS) ? 100 : 0);
        } else if (line_is(line, MARK_FRAME) || is_diagnostic(line) ||
                   names_failed_test(step, line)) {
            /* Ranked from the top. */
        } else if (line_is(line, MARK_ERROR | MARK_INFRA | MARK_CONFIG)) {
            int score =
                award(ranking, line, KIND_STRAY_ERROR, line_is(line, MARK_FLAGGED) ? -15 : doubt);

            lift_lead_in(step, line, score);
            lift_sequel(step, line, score);
        } else if (line_is(line, MARK_TROUBLE | MARK_PLACE | MARK_PATH)) {
            award(ranking, line, KIND_TROUBLE, line_is(line, MARK_WARNING) ? doubt + 15 : doubt);
        } else if (repeats_of(ranking, first_word_of(line), KINDS + 1) < REPEATS_MAX / 2) {
            award(ranking, line, KIND_RARE, 0);
        }
        if (line->red && !line_is(line, MARK_WARNING))
            award(ranking, line, KIND_RED, line_is(line, MARK_FRAME) ? 40 : 0);
        if (ranking->spent[KIND_TAIL] < tail_bytes && !line_is(line, MARK_FRAME))
            award(ranking, line, KIND_TAIL,
                  line_is(line, MARK_WARNING) ? doubt / 2 + 25 : doubt / 2);
    }
}

/* When the trouble that ended a step had come up before, shows where it first did. */
static void rank_first_echoes(const Step *step) {
    uint32_t endings[ECHO_SLOTS] = {0};
    Line *last_words = step->output.end;

    for (int bytes = 0; last_words > step->output.begin && bytes < LAST_WORDS_BYTES;) {
        bytes += (--last_words)->length;
        if (line_is(last_words, MARK_TROUBLE) && !is_noise(last_words))
            endings[ending_of(last_words) % ECHO_SLOTS] = ending_of(last_words);
    }
    for (Line *line = step->output.begin; line < last_words; line++) {
        uint32_t ending = line_is(line, MARK_TROUBLE) ? ending_of(line) : 0;

        if (ending && endings[ending % ECHO_SLOTS] == ending) {
            lift(line, SCORE_FIRST_ECHO);
            endings[ending % ECHO_SLOTS] = 0;
        }
    }
}

static void rank_header(const Step *step) {
    bool in_script = true;

    for (Line *line = step->header.begin; line < step->header.end; line++) {
        /* These three lines are how a header is known, so they stay or go together. */
        if (!line_is(step->header.begin, MARK_RUN) || line_is(line, MARK_RUN | MARK_ENDGROUP) ||
            (in_script && line_is(line, MARK_INPUTS)))
            line->score = SCORE_FRAMING;
        else
            line->score = in_script ? SCORE_SCRIPT : 0;
        in_script &= !line_is(line, MARK_INPUTS);
    }
}

/* One step of a walk away from the evidence. Returns what is left for the next line. */
static inline int fade(Line *line, int carried, int pace) {
    bool routine = line_is(line, MARK_PASS | MARK_PROGRESS);
    bool troubled = line_is(line, MARK_TROUBLE) && !line_is(line, MARK_WARNING | MARK_FRAME);
    int own = line->score / 2;

    carried -= pace * (routine ? 8 : 1 + line->length / 128);
    lift(line, routine ? carried / 2 : troubled ? carried * 5 / 4 : carried);
    return carried > own ? carried : own;
}

/* An indented error belongs to the line that it is indented under, which names its file or task. */
static void rank_headings(Lines output) {
    Line *heading = NULL;

    for (Line *line = output.begin; line < output.end; line++) {
        if (!is_blank(*line->text)) {
            heading = is_noise(line) ? NULL : line;
        } else if (heading && line - heading < REPORT_LINES &&
                   line_is(line, MARK_ERROR | MARK_TEST)) {
            lift(heading, line->score - 15);
            if (heading > output.begin && line_is(heading - 1, MARK_TROUBLE))
                lift(heading - 1, line->score - 20);
        }
    }
}

/* Room that the evidence leaves goes to what surrounds it, so that blocks come out whole. */
static void rank_surroundings(Lines output) {
    int carried = 0;

    for (Line *line = output.begin; line < output.end; line++)
        carried = fade(line, carried, 1);
    carried = 0;
    for (Line *line = output.end; line-- > output.begin;)
        carried = fade(line, carried, 3);
    for (Line *line = output.begin; output.end - line > 2; line++)
        if (!line_is(line + 1, MARK_PASS | MARK_PROGRESS))
            lift(line + 1, (line->score < line[2].score ? line->score : line[2].score) - 20);
}

/* A step that did not fail may still explain one that did. */
typedef enum Bearing {
    BEARING_NONE,
    BEARING_LEAD_UP,
    BEARING_AFTERMATH,
    BEARING_FAILED
} Bearing;

static void discount(const Ranking *ranking, const Step *step, Bearing bearing) {
    static const int divisors[] = {
        [BEARING_NONE] = 8, [BEARING_LEAD_UP] = 6, [BEARING_AFTERMATH] = 2};

    for (Line *line = step->header.begin; line < step->end; line++) {
        if (line->score == SCORE_FRAMING)
            continue;
        /* A step may pass on failed tests and leave it to a later one to fail the job. */
        line->score /=
            line >= step->output.begin && names_failed_test(step, line) ? 2 : divisors[bearing];
        if (!ranking->unfinished && line->score < SCORE_RELEVANT)
            line->score = 0;
    }
}

static void rank_step(Ranking *ranking, const Step *step, Bearing bearing) {
    bool tests_failed;

    memset(ranking->spent, 0, sizeof ranking->spent);
    ranking->salt += KINDS + 2;
    rank_header(step);
    tests_failed = rank_reports(ranking, step);
    for (Line *line = step->output.end; line < step->end; line++)
        line->score = 0;
    if (bearing == BEARING_FAILED || bearing == BEARING_LEAD_UP) {
        rank_ending(ranking, step, tests_failed);
        rank_first_echoes(step);
    }
    if (bearing != BEARING_NONE) {
        rank_headings(step->output);
        rank_surroundings(step->output);
    }
    if (bearing != BEARING_FAILED)
        discount(ranking, step, bearing);
    else if (step->output.end > step->output.begin)
        lift(step->output.end - 1, SCORE_FRAMING);
}

/* The cutter must keep what divides the steps. A reader needs only the failed ones' commands. */
static void rank_framing(const Step *step, bool unfinished) {
    for (Line *line = step->header.begin; line < step->end; line++) {
        bool in_header = line < step->header.end;

        if (unfinished &&
            (line->role != ROLE_NONE || (line > step->header.begin && line[-1].role == ROLE_TIMER)))
            line->score = SCORE_FRAMING;
        else if (!unfinished &&
                 (line->role == ROLE_TIMER || line->role == ROLE_PREPARED ||
                  (in_header && (!step->failed || line_is(line, MARK_INPUTS | MARK_ENDGROUP)))))
            line->score = 0;
    }
}

void rank_lines(Lines log, bool unfinished) {
    Ranking ranking = {.unfinished = unfinished};
    Steps steps = steps_of(log);
    bool any_failed = false;
    Step step;
    Step next;

    for (bool more = steps_next(&steps, &next); more;) {
        Bearing bearing = BEARING_NONE;

        step = next;
        more = steps_next(&steps, &next);
        if (step.failed || (unfinished && !more))
            bearing = BEARING_FAILED;
        else if (!steps.on_actions && any_failed && step.end[-1].role != ROLE_PASSED)
            bearing = BEARING_AFTERMATH;
        else if (!steps.on_actions && !any_failed && more &&
                 (next.failed || step.end[-1].role == ROLE_PASSED))
            bearing = BEARING_LEAD_UP;
        any_failed |= step.failed;
        rank_step(&ranking, &step, bearing);
        rank_framing(&step, unfinished);
    }
    /* Other systems end a log with their word on the job. */
    for (Line *line = log.end;
         !steps.on_actions && line-- > log.begin && log.end - line <= JOB_END_LINES;)
        if (line->role == ROLE_NONE)
            lift(line, SCORE_JOB_END);
}
