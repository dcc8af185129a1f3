#include "comments/commit_message.h"

#include <ctype.h>
#include <regex.h>

#define STANDARD_TYPE                                                                              \
    "^(feat|fix|chore|docs|style|refactor|perf|test|build|ci|revert)(\\([^)]*\\))?!?: "
#define TICKET "^(\\[[A-Z][A-Z0-9]+-[0-9]+\\]|[A-Z][A-Z0-9]+-[0-9]+):? "
#define SKIPS_CI "\\[(skip[ _-][a-z]+|[a-z]+[ _-]skip|no[ _-]ci)\\]|skip-checks:|\\*\\*\\*NO_CI"
#define TRAILER "^[a-z-]+-by:"
/* The most that commitlint's conventional rules allow in any line. */
#define LONGEST_LINE 100
#define WRAP_AT 72

/* Where the first match ends, or 0. */
static int match_end(Text pattern, int flags, Text text) {
    regex_t compiled;
    regmatch_t match;
    bool found = false;

    if (regcomp(&compiled, pattern, REG_EXTENDED | flags) != 0)
        return 0;
    found = regexec(&compiled, text, 1, &match, 0) == 0;
    regfree(&compiled);
    return found ? match.rm_eo : 0;
}

static bool is_most(int count, Texts messages) {
    return count * 2 > messages.count;
}

Conventions conventions_of(Texts messages) {
    Text ticket = NULL;
    int typed = 0;
    int keyed = 0;
    int lower = 0;
    int signed_off = 0;

    EACH (message, messages) {
        int key = match_end(TICKET, 0, *message);
        int type = match_end(STANDARD_TYPE, 0, *message + key);

        if (key > 0 && ticket == NULL)
            ticket = textf("%.*s", key, *message);
        keyed += key > 0;
        typed += type > 0;
        lower += islower((unsigned char)(*message)[key + type]) != 0;
        signed_off += strstr(*message, "\nSigned-off-by: ") != NULL;
    }
    return (Conventions){is_most(typed, messages), is_most(lower, messages),
                         is_most(signed_off, messages), is_most(keyed, messages) ? ticket : NULL};
}

Text conventional_message(Conventions conventions, Text type, Text subject) {
    /* A name such as README keeps its capitals. */
    bool lowers = conventions.is_lower_case && isupper((unsigned char)subject[0]) &&
                  !isupper((unsigned char)subject[1]);

    if (blank(subject))
        return subject;
    return textf("%s%s%c%s", conventions.ticket ?: "",
                 conventions.has_types ? textf("%s: ", type) : "",
                 lowers ? tolower((unsigned char)*subject) : *subject, subject + 1);
}

static Text without_trailers(Text message) {
    char *kept = arena_alloc(strlen(message) + 1);
    size_t size = 0;

    while (*message != '\0') {
        size_t length = strcspn(message, "\n");

        length += message[length] == '\n';
        if (match_end(TRAILER, REG_ICASE, message) == 0) {
            memcpy(kept + size, message, length);
            size += length;
        }
        message += length;
    }
    while (size > 0 && isspace((unsigned char)kept[size - 1]))
        kept[--size] = '\0';
    return kept + strspn(kept, " \t\r\n");
}

/* Breaks the lines that a linter would refuse, where they have spaces. */
static Text wrapped(Text body) {
    char *text = strcpy(arena_alloc(strlen(body) + 1), body); /* NOLINT(*strcpy) */

    for (char *line = text, *end = NULL; *line != '\0'; line = end + (*end == '\n')) {
        char *gap = NULL;

        end = line + strcspn(line, "\n");
        if (end - line <= LONGEST_LINE)
            continue;
        for (char *at = line; at < end; at++) {
            if (*at == ' ')
                gap = at;
            if (at - line >= WRAP_AT && gap != NULL) {
                *gap = '\n';
                line = gap + 1;
                gap = NULL;
            }
        }
    }
    return text;
}

static Text lowered(Text text, size_t length) {
    char *lower = arena_alloc(length + 1);

    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower((unsigned char)text[i]);
    return lower;
}

Text agents_message(Conventions conventions, Text type, Text message) {
    Text whole = without_trailers(message);
    int first_line = (int)strcspn(whole, "\r\n");
    Text subject = textf("%.*s", first_line, whole);
    Text body = whole + first_line + strspn(whole + first_line, "\r\n");
    int key = match_end(TICKET, 0, subject);
    int typed = match_end(STANDARD_TYPE, REG_ICASE, subject + key);

    /* "UTF-8" looks like a key too. */
    if (key > 0 && (conventions.ticket != NULL || typed > 0)) {
        conventions.ticket = textf("%.*s", key, subject);
        subject += key;
    }
    if (conventions.has_types && typed > 0) {
        size_t word = strcspn(subject, "(!:");

        type = textf("%s%.*s", lowered(subject, word), typed - (int)word - 2, subject + word);
        subject += typed;
    }
    if (blank(subject) || match_end(SKIPS_CI, REG_ICASE, whole) > 0)
        return NULL;
    conventions.is_lower_case &= conventions.has_types;
    subject = conventional_message(conventions, type, subject);
    if (conventions.has_types) {
        int length = (int)strlen(subject);

        if (length > LONGEST_LINE)
            return NULL;
        subject = textf("%.*s", length - (subject[length - 1] == '.'), subject);
    }
    /* Wrapping can bring a trailer to the start of a line. */
    return blank(body) ? subject : without_trailers(textf("%s\n\n%s", subject, wrapped(body)));
}
