#include "workflows/job_name.h"

#include "text/span.h"
#include "workflows/workflow.h"

#define MAX_NAME_BYTES 1000
#define CUT_AT 100 /* characters, of which the last three become dots */
#define MATRIX_TAIL " (*)"
#define CALL_TAIL " / *"

static Text with_wildcards(Span name) {
    char *pattern = arena_alloc(name.length + 1);
    for (size_t length = 0; name.length > 0 && length < MAX_NAME_BYTES; length++) {
        bool is_expression = span_starts(name, "${{");
        pattern[length] = (char)(is_expression ? '*' : name.start[0]);
        name = span_from(name, is_expression ? span_find(name, span_of("}}")) + 2 : 1);
    }
    return pattern;
}

Text job_pattern(const Node *job) {
    Span name = span_trim(span_of(node_text(job, "name")));
    bool gets_values = node_at(node_at(job, "strategy"), "matrix") && !span_has(name, "matrix.");
    return textf("%s%s%s", with_wildcards(name.length > 0 ? name : span_of(job->key)),
                 gets_values ? MATRIX_TAIL : "", node_at(job, "uses") ? CALL_TAIL : "");
}

int pattern_specificity(Text pattern) {
    Span text = span_of(pattern);
    size_t wildcards = span_count(text, "*");
    return wildcards == 0 ? INT_MAX : (int)(text.length - wildcards);
}

/* Of a name that was cut short, only the part before the first wildcard can be compared. */
static bool fits_cut_name(Span pattern, Span name) {
    if (name.length < CUT_AT)
        return false;
    span_take_end(&name, WORDS("..."));
    Span fixed = span_take_until(&pattern, "*");
    size_t shared = (size_t)least((int64_t)fixed.length, (int64_t)name.length);
    return (pattern.length > 0 || fixed.length >= name.length) &&
           memcmp(fixed.start, name.start, shared) == 0;
}

static bool fits(Span pattern, Span name) {
    Words whole = WORDS(textf("%.*s", (int)pattern.length, pattern.start));
    /* An expression may come to nothing, and GitHub then trims the name. */
    return span_like(name, whole) ||
           (span_take_end(&pattern, WORDS(" *")) && pattern.length == name.length &&
            span_find(name, pattern) == 0);
}

bool job_is_named(Text pattern, Text check_name) {
    Span whole = span_of(pattern);
    Span name = span_clip(span_trim(span_of(check_name)), MAX_NAME_BYTES);
    if (whole.length == 0 || name.length == 0)
        return false;
    /* Most jobs are told apart by their first letter, and this is called for every pair. */
    if (*pattern != '*' && *pattern != name.start[0])
        return false;
    /* A skipped job gets neither its matrix's values nor the names of the jobs that it calls. */
    Span caller = whole;
    bool calls = span_take_end(&caller, WORDS(CALL_TAIL));
    Span bare = caller;
    bool has_matrix = span_take_end(&bare, WORDS(MATRIX_TAIL));
    return fits(whole, name) || (calls && fits(caller, name)) || (has_matrix && fits(bare, name)) ||
           (calls && has_matrix &&
            fits(span_of(textf("%.*s" CALL_TAIL, (int)bare.length, bare.start)), name)) ||
           fits_cut_name(whole, name);
}
