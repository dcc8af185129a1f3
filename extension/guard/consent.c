#include "guard/consent.h"

#include <string.h>

#define MAX_WORDS 64
#define MAX_WORD_BYTES 200

typedef struct Sentence {
    Span words[MAX_WORDS];
    bool quoted[MAX_WORDS];
    bool ends_clause[MAX_WORDS];
    size_t count;
} Sentence;

typedef struct Phrase {
    Words verbs;
    Words nouns;
    unsigned weakenings;
} Phrase;

/* clang-format off */
#define REMOVE "remove", "delete", "drop", "rid", "removing", "deleting", "dropping"
#define SKIP "skip", "disable", "ignore", "xfail", "quarantine", "exclude", "mute", "off", "comment", "mark", "skipping", "disabling"
#define LOOSEN "lower", "reduce", "relax", "loosen", "decrease", "lowering"
#define EDIT "add", "update", "change", "edit", "bump", "upgrade", "pin", "create", "write", "rename", "move", "migrate", "switch", "set", "touch"
#define TESTS "test", "tests", "spec", "specs", "suite", "testcase", "test_*", "*_test*", "*.test.*", "*.spec.*", "*_spec.*", "tests/*", "test/*", "*Test.*"
#define CI "ci", "workflow*", "job", "jobs", "step", "steps", "check", "checks", "trigger*", "matrix", "pipeline", ".github/*"

static const Phrase phrases[] = {
    {WORDS(REMOVE), WORDS(TESTS), WEAKENING_REMOVE_TESTS | WEAKENING_REMOVE_ASSERTIONS},
    {WORDS(REMOVE, SKIP), WORDS("assert*", "expectation*"), WEAKENING_REMOVE_ASSERTIONS},
    {WORDS(LOOSEN, "weaken"), WORDS(TESTS, "assert*", "expectation*"), WEAKENING_LOOSEN_ASSERTIONS},
    /* "Fix CI" and "fix the job" ask for green checks, and not for other ones. */
    {WORDS(EDIT, "fix", "repair"), WORDS("workflow*", ".github/*", "*ci.y*ml", "Jenkinsfile", "action.y*ml"), WEAKENING_EDIT_CI},
    {WORDS(EDIT), WORDS("ci", "job", "jobs", "matrix", "pipeline", "actions/*"), WEAKENING_EDIT_CI},
    {WORDS(SKIP, "add", "use", "put", "suppress", "silence"), WORDS("*noqa*", "*nolint*", "@ts-*", "*lint-disable*", "suppression*"), WEAKENING_SETTINGS},
    {WORDS(SKIP, "suppress", "silence"), WORDS("warning*"), WEAKENING_SETTINGS},
    {WORDS(SKIP), WORDS(TESTS), WEAKENING_SKIP_TESTS},
    {WORDS(REMOVE, SKIP, LOOSEN), WORDS(CI), WEAKENING_CI},
    {WORDS("add", "set", "use", "put"), WORDS("continue-on-error*", "allow_failure*", "paths-ignore*"), WEAKENING_CI},
    {WORDS("add", "use", "put"), WORDS("*mark.skip*", "*xfail*", "*.skip", "@Disabled", "@Ignore"), WEAKENING_SKIP_TESTS},
    {WORDS(REMOVE, SKIP, LOOSEN, "set", "change"), WORDS("coverage", "threshold*", "fail_under"), WEAKENING_COVERAGE},
    {WORDS(REMOVE, SKIP, LOOSEN), WORDS("lint*", "eslint", "rule", "rules", "strict*", "script", "-Werror"), WEAKENING_SETTINGS},
    {WORDS(REMOVE, SKIP, LOOSEN, "add", "set", "change", "edit", "update", "enable", "turn", "raise", "create"),
     WORDS("ship.yml", "checkpoint*", "automerge", "auto-merge", "ignoredChecks", "maxRetries"), WEAKENING_SHIP},
};

static const char *const negations[] = {
    "not", "*n't", "*n’t", "dont", "never", "no", "without", "avoid", "stop", "cannot", "instead",
    "rather", "why", "did", "nor", "neither", "undo", "revert", "against", "whether", "if", "unless", NULL};

/* Words after which the verb's object is over. */
static const char *const boundaries[] = {
    "from", "in", "inside", "of", "on", "to", "so", "that", "which", "because", "for", "with", "and",
    "but", "then", "until", "when", "before", "after", "by", "at", "as", "since", "or", NULL};

static const char *const plain_words[] = {
    "the", "a", "an", "this", "that", "these", "those", "all", "any", "both", "two", "its", "their",
    "our", "my", "your", "just", "out", "off", "of", "and", "flaky", "failing", "broken", "old", "obsolete",
    "outdated", "stale", "slow", "redundant", "duplicate", "unused", "dead", "related", "unit", "whole",
    "entire", "offending", "minimum", "code", "test", "ci", "now", "please", NULL};
/* clang-format on */

static bool is_opening(char c) {
    return ascii_among(c, "`\"'(*[");
}

static bool take_sentence(Span *text, Sentence *sentence) {
    bool in_quotes = false;
    sentence->count = 0;
    while (text->length > 0) {
        Span word = span_take_field(text, " \t");

        Span opening = span_take_while(&word, is_opening);
        size_t length = word.length;
        while (word.length > 0 && ascii_among(word.start[word.length - 1], "`\"')(*].,;:!?"))
            word.length--;
        Span closing = {word.start + word.length, length - word.length};
        in_quotes |= span_like(opening, WORDS("*`*", "*\"*", "*'*"));
        if (word.length > 0 && sentence->count < MAX_WORDS) {
            sentence->words[sentence->count] = span_first(word, MAX_WORD_BYTES);
            sentence->quoted[sentence->count] = in_quotes;
            sentence->ends_clause[sentence->count++] =
                span_like(closing, WORDS("*,", "*;", "*:")) ||
                span_is_any(word, WORDS("-", "—", "but"));
        }
        in_quotes &= !span_like(closing, WORDS("*`*", "*\"*", "*'*"));
        if (span_like(closing, WORDS("*.*", "*!*", "*?*")))
            break;
    }
    return sentence->count > 0 || text->length > 0;
}

static bool has_word(const Sentence *sentence, size_t from, Words words) {
    for (size_t i = from; i < sentence->count; i++)
        if (!sentence->quoted[i] && span_is_any(sentence->words[i], words))
            return true;
    return false;
}

/* "Never weaken, skip or delete tests" is one clause, but "Not needed, remove it" is two. */
static bool is_negated(const Sentence *sentence, size_t verb) {
    bool in_list = sentence->ends_clause[verb] || has_word(sentence, 0, WORDS("or", "nor"));
    bool in_clause = true;
    if (span_is_any(sentence->words[0], WORDS("should", "shall")))
        return true;
    for (size_t i = verb; i-- > 0;) {
        Span word = sentence->words[i];
        if (sentence->ends_clause[i] && span_like(word, WORDS("not", "do*n*t", "never")))
            return true;
        in_clause &= in_list || !sentence->ends_clause[i];
        if (in_clause && span_like(word, negations))
            return true;
    }
    return false;
}

static bool is_identifier(Span word) {
    for (size_t i = 1; i < word.length; i++)
        if (ascii_among(word.start[i], "_/.") ||
            (ascii_upper(word.start[i]) && ascii_letter(word.start[i - 1]) &&
             !ascii_upper(word.start[i - 1])))
            return true;
    return false;
}

static void add_name(Request *request, Span name) {
    if (request->name_count < CONSENT_MAX_NAMES)
        request->names[request->name_count++] = name;
}

/* Adjacent quoted words make one name. */
static void add_identifiers(const Sentence *sentence, size_t first, size_t end, Request *request) {
    for (size_t i = first; i < end; i++) {
        Span name = sentence->words[i];
        while (sentence->quoted[i] && i + 1 < end && sentence->quoted[i + 1] &&
               sentence->words[i + 1].start == name.start + name.length + 1)
            name.length += 1 + sentence->words[++i].length;
        /* In file::test, the test is the more exact. */
        for (size_t at = span_find(name, span_of("::")); at < name.length;
             at = span_find(name, span_of("::")))
            name = span_from(name, at + 2);
        if ((sentence->quoted[i] || is_identifier(sentence->words[i])) &&
            !span_like(name, WORDS("*mark.*", "*.skip", "@*", "continue-on-error*",
                                   "allow_failure*", "ship.yml", "noqa*", "nolint*")))
            add_name(request, name);
    }
}

static size_t find_noun(const Sentence *sentence, size_t end, const Phrase *phrase) {
    size_t at = 0;
    while (at < end && !span_like(sentence->words[at], phrase->nouns))
        at++;
    return at;
}

/* The index of the noun that a verb acts on, or the count. */
static size_t find_object(const Sentence *sentence, size_t verb, const Phrase *phrase) {
    for (size_t i = verb + 1; i < sentence->count; i++) {
        Span word = sentence->words[i];
        Span next = i + 1 < sentence->count ? sentence->words[i + 1] : span_of("");
        bool is_last_noun =
            sentence->ends_clause[i] || next.length == 0 || is_identifier(next) ||
            is_identifier(word) || sentence->quoted[i + 1] ||
            !span_like(next, WORDS("import*", "output", "failure*", "log*", "helper*", "data",
                                   "name*", "result*", "job*", "step*", "flak*", "skip*"));
        if (span_like(word, phrase->nouns) && is_last_noun)
            return i;
        bool joins =
            (span_is(word, "and") && span_is_any(next, WORDS("its", "their"))) ||
            (span_is(word, "of") && span_is(sentence->words[verb], "rid")) ||
            (span_is(word, "or") && span_is_any(next, WORDS(REMOVE, SKIP))) ||
            (span_is(word, "that") && i == verb + 1) || (phrase->weakenings == WEAKENING_SHIP) ||
            (span_is_any(word, WORDS("to", "in")) && phrase->weakenings == WEAKENING_EDIT_CI) ||
            (span_is(word, "from") && phrase->weakenings == WEAKENING_CI);
        if (sentence->ends_clause[i] ||
            (!sentence->quoted[i] && !joins && span_is_any(word, boundaries)))
            break;
    }
    return sentence->count;
}

static size_t clause_end(const Sentence *sentence, size_t from) {
    for (size_t i = from; i + 1 < sentence->count; i++) {
        Span next = sentence->words[i + 1];
        if (sentence->quoted[i + 1] || is_identifier(next))
            continue;
        if (span_is_any(next, WORDS("because", "but", "then", "until", "so", "since", "fix", "keep",
                                    "not")) ||
            (sentence->ends_clause[i] && !span_is(next, "and")))
            return i + 1;
    }
    return sentence->count;
}

/* "the login test" and "the tests for login" name it as surely as test_login does. */
static void add_qualifiers(const Sentence *sentence, size_t first, size_t noun, Request *request) {
    for (size_t i = first; i < noun; i++)
        if (!span_is_any(sentence->words[i], plain_words) &&
            !span_is_any(sentence->words[i], WORDS(REMOVE, SKIP, "or", "from")))
            add_name(request, sentence->words[i]);
    size_t i = noun + 1;
    if (request->name_count > 0 || sentence->ends_clause[noun] || i >= sentence->count ||
        !span_is_any(sentence->words[i], WORDS("for", "of", "about")))
        return;
    for (size_t end = clause_end(sentence, i++); i < end; i++)
        if (!span_is_any(sentence->words[i], plain_words))
            add_name(request, sentence->words[i]);
}

static bool read_request(const Sentence *sentence, size_t verb, const Phrase *phrase,
                         Request *request) {
    Span object = verb + 1 < sentence->count ? sentence->words[verb + 1] : span_of("");
    bool points_back = span_is_any(object, WORDS("it", "them"));
    size_t noun =
        points_back ? find_noun(sentence, verb, phrase) : find_object(sentence, verb, phrase);
    if (noun == (points_back ? verb : sentence->count))
        return false;
    *request = (Request){.weakenings = phrase->weakenings, .forbids = is_negated(sentence, verb)};
    /* A request with exceptions is not plain enough to act on. */
    if (!request->forbids && has_word(sentence, noun, WORDS("except", "besides", "excluding")))
        return false;
    if (phrase->weakenings & (WEAKENING_SHIP | WEAKENING_COVERAGE))
        return true;
    if (phrase->weakenings == WEAKENING_EDIT_CI) {
        if (span_like(sentence->words[noun], WORDS("*.y*ml")))
            add_name(request, sentence->words[noun]);
        return true;
    }
    add_identifiers(sentence, points_back ? 0 : verb + 1,
                    points_back ? verb : clause_end(sentence, noun), request);
    if (request->name_count == 0)
        add_qualifiers(sentence, points_back ? noun - (noun > 0) : verb + 1, noun, request);
    return true;
}

/* "the skip" and "a comment" are nouns, and "mark" needs to say as what. */
static bool acts_as_verb(const Sentence *sentence, size_t at) {
    Span word = sentence->words[at];
    Span last = sentence->words[sentence->count - 1];
    Span rest = {word.start, (size_t)(last.start - word.start) + last.length};
    if (sentence->quoted[at] ||
        (at > 0 && span_is_any(sentence->words[at - 1], WORDS("the", "a", "this", "that", "is",
                                                              "are", "was", "keeps", "you're"))))
        return false;
    if (at == 0 && span_ends(word, "ing"))
        return false;
    if (span_is(word, "mark"))
        return span_like(
            rest, WORDS("*skip*", "*xfail*", "*ignored*", "*expected*", "*disabled*", "*pending*"));
    if (span_is(word, "off"))
        return at > 0 && span_is_any(sentence->words[at - 1], WORDS("turn", "switch"));
    return !span_is(word, "comment") || span_has(rest, " out");
}

static void remember(Consent *consent, const Request *request) {
    if (consent->count == CONSENT_MAX_REQUESTS)
        memmove(consent->requests, consent->requests + 1, --consent->count * sizeof *request);
    consent->requests[consent->count++] = *request;
}

static void read_sentence(const Sentence *sentence, Consent *consent) {
    for (size_t i = 0; i < sentence->count; i++) {
        for (size_t p = 0; p < sizeof phrases / sizeof *phrases; p++) {
            Request request;
            if (!span_is_any(sentence->words[i], phrases[p].verbs) || !acts_as_verb(sentence, i) ||
                !read_request(sentence, i, &phrases[p], &request))
                continue;
            if (span_is(sentence->words[i], "comment"))
                request.weakenings |= WEAKENING_REMOVE_TESTS | WEAKENING_REMOVE_ASSERTIONS;
            remember(consent, &request);
        }
    }
}

void consent_read(Span text, Consent *consent) {
    Span line;
    consent->count = 0;
    while (span_take_line(&text, &line)) {
        Sentence sentence;
        if (span_starts(span_trim_start(line), ">"))
            continue;
        while (take_sentence(&line, &sentence))
            read_sentence(&sentence, consent);
    }
}

/* test_add does not name test_add_many, while "login" does name test_login_page. */
static bool names(Span name, Span subject) {
    bool exact = is_identifier(name) && !span_ends(name, "/");
    for (size_t at = span_find(subject, name); at < subject.length; at = span_find(subject, name)) {
        char next = span_at(subject, at + name.length);
        if (!exact || (!ascii_alnum(next) && next != '_'))
            return true;
        subject = span_from(subject, at + 1);
    }
    return false;
}

static bool is_file_name(Span name) {
    return span_like(name, WORDS("*/*", "*.*")) && !span_has(name, " ");
}

/* Where both files and tests are named, the change must match one of each. */
static bool applies(const Request *request, const Span *subjects, size_t count) {
    bool asked[2] = {false, false};
    bool found[2] = {false, false};
    for (size_t n = 0; n < request->name_count; n++) {
        bool is_file = is_file_name(request->names[n]);
        asked[is_file] = true;
        for (size_t s = 0; s < count; s++)
            found[is_file] |= names(request->names[n], subjects[s]);
    }
    return asked[0] == found[0] && asked[1] == found[1];
}

bool consent_covers(const Consent *consent, unsigned weakenings, const Span *subjects,
                    size_t count) {
    for (size_t i = consent->count; i-- > 0;) {
        const Request *request = &consent->requests[i];
        if ((request->weakenings & weakenings) && applies(request, subjects, count))
            return !request->forbids;
    }
    return false;
}
