/*
 * Each kind of evidence starts high and loses a point for every so many bytes of that kind. Taking
 * the best lines therefore gives every kind a share, and a scarce kind leaves its room to the rest.
 */
#include "log/rank.h"

#include <string.h>

#define SCORE_FRAMING 250
#define SCORE_SCRIPT 40
#define SCORE_PLAIN 32
#define SCORE_NOISE 8
/* Scores in a step that passed are divided by this. */
#define PASSED_STEP_DISCOUNT 8
/* The excerpt shortens long lines, so they are not charged in full. */
#define CHARGE_MAX 240
/* How many lines after a failed test's name can still belong to its report. */
#define REPORT_LINES 120
#define SHAPE_SLOTS 8192

typedef enum Kind {
    KIND_TEST,
    KIND_DIAGNOSTIC,
    KIND_REPORTED_ERROR,
    KIND_REPORTED_DETAIL,
    KIND_AFTER,
    KIND_TALLY,
    KIND_STRAY_ERROR,
    KIND_TROUBLE,
    KIND_TAIL,
    KINDS
} Kind;

static const struct {
    int start;
    int bytes_per_point;
    int floor;
} worth[KINDS] = {
    [KIND_TEST] = {220, 32, 100},
    [KIND_DIAGNOSTIC] = {210, 32, 90},
    [KIND_REPORTED_ERROR] = {210, 20, 80},
    [KIND_REPORTED_DETAIL] = {185, 20, 60},
    [KIND_AFTER] = {175, 40, 70},
    [KIND_TALLY] = {230, 6, 50},
    [KIND_STRAY_ERROR] = {195, 20, 70},
    [KIND_TROUBLE] = {140, 24, 45},
    [KIND_TAIL] = {190, 28, 0},
};

typedef struct Ranking {
    int spent[KINDS];
    /* The shapes seen lately. A collision only forgets one. */
    uint32_t shapes[SHAPE_SLOTS];
    uint8_t repeats[SHAPE_SLOTS];
} Ranking;

static void lift(Line *line, int score) {
    if (score > line->score)
        line->score = (uint8_t)score;
}

/* How many times this line's shape has been seen before, up to a few. */
static int repeats_of(Ranking *ranking, const Line *line, Kind kind) {
    uint32_t key = (line->shape + kind + 1) * UINT32_C(2654435761);
    uint32_t slot = key / (UINT32_MAX / SHAPE_SLOTS + 1);

    if (ranking->shapes[slot] != key) {
        ranking->shapes[slot] = key;
        ranking->repeats[slot] = 0;
    } else if (ranking->repeats[slot] < 8) {
        ranking->repeats[slot]++;
    }
    return ranking->repeats[slot];
}

/* Returns the score given. A repeat is worth less, and takes little from its kind's share. */
static int award(Ranking *ranking, Line *line, Kind kind, int penalty) {
    int repeats = repeats_of(ranking, line, kind);
    int charge = line->length < CHARGE_MAX ? line->length + 1 : CHARGE_MAX;
    int score = worth[kind].start - ranking->spent[kind] / worth[kind].bytes_per_point;

    if (score < worth[kind].floor)
        score = worth[kind].floor;
    score -= penalty + repeats * score / (kind == KIND_TEST ? 32 : 14);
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
static void lift_lead_in(const Step *step, Line *line, int score) {
    for (int back = 1; back <= 3 && line - back >= step->output.begin; back++)
        if (!is_noise(line - back))
            lift(line - back,
                 score - (line_is(line - back, MARK_PATH | MARK_PLACE) ? 5 : 35) - 15 * back);
}

/* From the top, because the first failure tends to cause the later ones. */
static void rank_reports(Ranking *ranking, const Step *step) {
    int since_test = REPORT_LINES;
    int since_anchor = REPORT_LINES;
    int frames = 0;

    for (Line *line = step->output.begin; line < step->output.end; line++) {
        bool in_report = ++since_test < REPORT_LINES;

        since_anchor++;
        line->score = is_noise(line) ? SCORE_NOISE : SCORE_PLAIN;
        if (line_is(line, MARK_PASS)) {
            /* Where a report ends matters to the signature, so the cutter must keep this line. */
            line->score = in_report ? SCORE_PLAIN + 40 : SCORE_NOISE;
            since_test = since_anchor = REPORT_LINES;
        } else if (names_failed_test(step, line)) {
            award(ranking, line, KIND_TEST, 0);
            since_test = since_anchor = frames = 0;
        } else if (is_diagnostic(line) || (in_report && line_is(line, MARK_ERROR))) {
            Kind kind = is_diagnostic(line) ? KIND_DIAGNOSTIC : KIND_REPORTED_ERROR;
            int doubt = line_is(line, MARK_ERROR) || in_report ? 0 : 30;

            lift_lead_in(step, line, award(ranking, line, kind, doubt));
            since_anchor = frames = 0;
        } else if (is_noise(line) || (line_is(line, MARK_FRAME) && ++frames > 3)) {
            continue;
        } else if (in_report && line_is(line, MARK_DETAIL | MARK_PLACE)) {
            award(ranking, line, KIND_REPORTED_DETAIL, 0);
        } else if (since_anchor < 24) {
            award(ranking, line, KIND_AFTER, 3 * since_anchor);
        }
    }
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
static void rank_ending(Ranking *ranking, const Step *step) {
    int frames = 0;

    for (Line *line = step->output.end; line-- > step->output.begin;) {
        bool near_end =
            ranking->spent[KIND_TAIL] < worth[KIND_TAIL].start * worth[KIND_TAIL].bytes_per_point;

        frames = line_is(line, MARK_FRAME) ? frames + 1 : 0;
        if (is_noise(line)) {
            lift(line, step->output.end - line < 6 ? 100 : 0);
            continue;
        }
        if (line_is(line, MARK_TALLY | MARK_EXIT)) {
            award(ranking, line, KIND_TALLY, line_is(line, MARK_PASS) ? 60 : 0);
        } else if (line_is(line, MARK_ERROR | MARK_INFRA | MARK_CONFIG)) {
            int score =
                award(ranking, line, KIND_STRAY_ERROR, line_is(line, MARK_FLAGGED) ? -15 : 0);

            lift_lead_in(step, line, score);
            lift_sequel(step, line, score);
        } else if (line_is(line, MARK_TROUBLE | MARK_PLACE | MARK_PATH) && !frames) {
            award(ranking, line, KIND_TROUBLE, line_is(line, MARK_WARNING) ? 15 : 0);
        }
        if (near_end && !frames)
            award(ranking, line, KIND_TAIL, line_is(line, MARK_WARNING) ? 25 : 0);
    }
}

static void rank_header(const Step *step) {
    bool in_script = true;

    for (Line *line = step->header.begin; line < step->header.end; line++) {
        /* These three lines are how a header is known, so they stay or go together. */
        if (line_is(line, MARK_RUN | MARK_ENDGROUP) || (in_script && line_is(line, MARK_INPUTS)))
            line->score = SCORE_FRAMING;
        else
            line->score = in_script ? SCORE_SCRIPT : 0;
        in_script &= !line_is(line, MARK_INPUTS);
    }
}

static void rank_step(Ranking *ranking, const Step *step, bool suspect) {
    memset(ranking->spent, 0, sizeof ranking->spent);
    rank_header(step);
    rank_reports(ranking, step);
    for (Line *line = step->output.end; line < step->end; line++)
        line->score = 0;
    if (suspect) {
        rank_ending(ranking, step);
        if (step->output.end > step->output.begin)
            lift(step->output.end - 1, SCORE_FRAMING);
        return;
    }
    /* A step may pass on failed tests and leave it to a later one to fail the job. */
    for (Line *line = step->header.begin; line < step->end; line++)
        if (line >= step->output.begin && names_failed_test(step, line))
            line->score /= 2;
        else if (line->score != SCORE_FRAMING)
            line->score /= PASSED_STEP_DISCOUNT;
}

void rank_lines(Lines log, bool unfinished) {
    Ranking ranking = {0};
    Steps steps = steps_of(log);

    for (Step step; steps_next(&steps, &step);)
        rank_step(&ranking, &step, step.failed || (unfinished && step.end == log.end));
}
