#include "input/duration.h"

#define MAX_DURATION_BYTES 100
#define SECOND 1000.0
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static const struct {
    Words names;
    double milliseconds;
} units[] = {
    {WORDS("w", "wk", "wks", "week", "weeks"), 7 * DAY},
    {WORDS("d", "day", "days"), DAY},
    {WORDS("h", "hr", "hrs", "hour", "hours"), HOUR},
    {WORDS("m", "min", "mins", "minute", "minutes"), MINUTE},
    {WORDS("s", "sec", "secs", "second", "seconds"), SECOND},
};

#define UNIT_COUNT (sizeof units / sizeof *units)

static const char *take_number(Span *text, double *number) {
    Span whole = span_take_while(text, ascii_digit);
    Span fraction = span_of("");
    char point = span_at(*text, 0);
    if (ascii_among(point, ".,") && ascii_digit(span_at(*text, 1))) {
        *text = span_from(*text, 1);
        fraction = span_take_while(text, ascii_digit);
    }
    if (whole.length + fraction.length == 0)
        return "A duration is made of numbers with units, such as 90m or 1h30m.";
    if (point == ',' && fraction.length == 3)
        return "The comma in the duration could mark thousands or a fraction.";
    double scale = 1;
    *number = 0;
    for (size_t i = 0; i < whole.length; i++)
        *number = *number * 10 + (whole.start[i] - '0');
    for (size_t i = 0; i < fraction.length; i++) {
        scale /= 10;
        *number += (fraction.start[i] - '0') * scale;
    }
    return NULL;
}

/* Adds one number and its unit. `seen` has a bit for each unit so far. */
static const char *take_term(Span *text, unsigned *seen, double *total) {
    double number = 0;
    const char *problem = take_number(text, &number);
    if (problem)
        return problem;
    *text = span_trim_start(*text);
    Span name = span_take_while(text, ascii_letter);
    if (name.length == 0)
        return "Each number in a duration needs a unit, as in 90m or 1h30m.";
    for (size_t i = 0; i < UNIT_COUNT; i++) {
        if (!span_is_any(name, units[i].names))
            continue;
        if (*seen & (1U << i))
            return "The duration gives the same unit twice.";
        *seen |= 1U << i;
        *total += number * units[i].milliseconds;
        return NULL;
    }
    return "The units of a duration are s, m, h, d and w.";
}

const char *duration_parse(Span text, int64_t *milliseconds) {
    static const char too_short[] = "A duration is at least one second.";
    double total = 0;
    unsigned seen = 0;
    if (text.length > MAX_DURATION_BYTES)
        return "The duration is longer than 100 bytes.";
    text = span_trim(text);
    if (text.length == 0)
        return "The duration is missing.";
    if (span_starts(text, "-"))
        return too_short;
    while (text.length > 0) {
        const char *problem = take_term(&text, &seen, &total);
        if (problem)
            return problem;
        do
            text = span_trim_start(text);
        while (span_take_any(&text, WORDS(",", "and ")));
    }
    if (total < SECOND)
        return too_short;
    if (total > 366 * DAY)
        return "A duration is at most a year.";
    *milliseconds = (int64_t)(total + 0.5);
    return NULL;
}
