/* A pattern is run as a set of places, so nothing backtracks. */
#include "workflows/filter.h"

#include "text/span.h"

#define MAX_STEPS 3000000
#define MAX_PATTERN_BYTES 1024

typedef enum Accepts {
    ONE_BYTE,
    LISTED_BYTES,
    ALL_BUT_SLASH,
    ALL_BYTES,
    NO_BYTE
} Accepts;

typedef struct Atom {
    Span bytes;
    Accepts accepts;
    bool optional, repeats;
    bool opens_folders; /* it and the next two are "**" and "/", which together may match nothing */
} Atom;

typedef struct Pattern {
    MANY(Atom) atoms;
    bool excludes;
} Pattern;

struct Filter {
    MANY(Pattern) patterns;
    int64_t steps;
};

static Atom take_atom(Span *text) {
    if (span_take(text, "**"))
        return (Atom){.accepts = ALL_BYTES, .optional = true, .repeats = true};
    if (span_take(text, "*"))
        return (Atom){.accepts = ALL_BUT_SLASH, .optional = true, .repeats = true};
    if (span_starts(*text, "[") && span_has(*text, "]")) {
        span_take(text, "[");
        return (Atom){.accepts = LISTED_BYTES, .bytes = span_take_field(text, "]")};
    }
    if (text->length > 1)
        span_take(text, "\\");
    Atom atom = {.accepts = ONE_BYTE, .bytes = span_first(*text, 1)};
    *text = span_from(*text, 1);
    return atom;
}

static Pattern compiled(Span text) {
    Pattern pattern = {.excludes = span_take(&text, "!")};
    while (text.length > 0) {
        if (span_starts(text, "**/"))
            *APPEND(pattern.atoms) =
                (Atom){.accepts = NO_BYTE, .optional = true, .opens_folders = true};
        Atom atom = take_atom(&text);
        atom.optional |= span_take(&text, "?");
        atom.repeats |= span_take(&text, "+");
        *APPEND(pattern.atoms) = atom;
    }
    return pattern;
}

Filter *filter_of(Texts patterns) {
    Filter *filter = arena_alloc(sizeof *filter);
    size_t bytes = 0;
    EACH (pattern, patterns) {
        Span text = span_of(*pattern);
        bytes += text.length;
        if (text.length > MAX_PATTERN_BYTES || bytes > (size_t)64 * MAX_PATTERN_BYTES)
            filter->steps = MAX_STEPS;
        else
            *APPEND(filter->patterns) = compiled(text);
    }
    return filter;
}

static bool is_listed(Span list, char byte) {
    for (size_t i = 0; i < list.length; i++) {
        char first = list.start[i];
        if (span_at(list, i + 1) == '-' && i + 2 < list.length)
            i += 2;
        if (byte >= first && byte <= list.start[i])
            return true;
    }
    return false;
}

static bool accepts(Filter *filter, const Atom *atom, char byte) {
    filter->steps += (int64_t)atom->bytes.length / 4;
    if (atom->accepts == ONE_BYTE || atom->accepts == LISTED_BYTES)
        return is_listed(atom->bytes, byte);
    return atom->accepts == ALL_BYTES || (atom->accepts == ALL_BUT_SLASH && byte != '/');
}

/* Most names fail on a pattern's fixed ending, such as ".md". */
static bool ends_differ(const Pattern *pattern, Span name) {
    const Atom *last =
        pattern->atoms.count ? &pattern->atoms.items[pattern->atoms.count - 1] : NULL;
    return last && last->accepts == ONE_BYTE && !last->optional && last->bytes.start[0] != '/' &&
           last->bytes.start[0] != span_at(name, name.length - 1);
}

static bool fits(Filter *filter, const Pattern *pattern, Span name) {
    /* For each place before an atom: whether it is reached, before and after this byte. */
    bool places[2][MAX_PATTERN_BYTES + 1];
    int count = pattern->atoms.count;
    int first = 0;
    int last = 0;
    memset(places[0], 0, count + 1);
    memset(places[1], 0, count + 1);
    places[0][0] = true;
    for (size_t offset = 0; first <= last && !filter_gave_up(filter); offset++) {
        bool *now = places[offset % 2];
        bool *next = places[1 - offset % 2];
        int next_first = count + 1;
        int next_last = 0;
        for (int at = first; at <= last && at < count; at++, filter->steps++) {
            const Atom *atom = &pattern->atoms.items[at];
            if (!now[at])
                continue;
            now[at] = false;
            now[at + 1] |= atom->optional;
            if (atom->opens_folders)
                now[at + 3] = true;
            last = (int)greatest(last, at + (atom->opens_folders ? 3 : atom->optional));
            if (offset == name.length || !accepts(filter, atom, name.start[offset]))
                continue;
            next[at] |= atom->repeats;
            next[at + 1] = true;
            next_first = (int)least(next_first, at + !atom->repeats);
            next_last = at + 1;
        }
        if (offset == name.length)
            return now[count];
        now[count] = false;
        first = next_first;
        last = next_last;
    }
    return false;
}

bool filter_selects(Filter *filter, Text name) {
    Span text = span_of(name);
    for (int i = filter->patterns.count - 1; i >= 0 && !filter_gave_up(filter); i--) {
        const Pattern *pattern = &filter->patterns.items[i];
        filter->steps++;
        if (!ends_differ(pattern, text) && fits(filter, pattern, text))
            return !pattern->excludes;
    }
    return false;
}

bool filter_gave_up(const Filter *filter) {
    return filter->steps >= MAX_STEPS;
}
