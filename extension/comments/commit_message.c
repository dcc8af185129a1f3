#include "comments/commit_message.h"

#include <ctype.h>
#include <regex.h>

#define TYPED "^[a-z]+(\\([^)]*\\))?!?: "
#define STANDARD_TYPE                                                                              \
    "^(feat|fix|chore|docs|style|refactor|perf|test|build|ci|revert)(\\([^)]*\\))?!?: "
#define TICKET "^(\\[[A-Z][A-Z0-9]+-[0-9]+\\]|[A-Z][A-Z0-9]+-[0-9]+):? "
#define SKIPS_CI "\\[(skip[ _-][a-z]+|[a-z]+[ _-]skip|no[ _-]ci)\\]|skip-checks:|\\*\\*\\*NO_CI"
#define TRAILER "^[a-z-]+-by:"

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

Text agents_message(Conventions conventions, Text type, Text message) {
    int key = 0;

    message = without_trailers(message);
    key = match_end(TICKET, 0, message);
    if (blank(message + key) || match_end(SKIPS_CI, REG_ICASE, message) > 0)
        return NULL;
    if (key > 0)
        conventions.ticket = textf("%.*s", key, message);
    conventions.has_types &= match_end(TYPED, 0, message + key) == 0;
    conventions.is_lower_case &= conventions.has_types;
    return conventional_message(conventions, type, message + key);
}
