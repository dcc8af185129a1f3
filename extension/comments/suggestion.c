#include "comments/suggestion.h"

#define SPACES " \t\r\n"
#define WORD "suggestion"
#define MOST_INDENT 3

static Text next_line(Text line) {
    Text end = strchr(line, '\n');

    return end != NULL ? end + 1 : NULL;
}

Text bare_suggestion(Text body) {
    Text opening = body + strspn(body, SPACES);
    size_t ticks = strspn(opening, "`");
    Text lines = opening + ticks;

    /* An indented fence shifts its lines, or is no fence at all. */
    if (ticks < 3 || (opening > body && opening[-1] != '\n') ||
        strncmp(lines, WORD, strlen(WORD)) != 0)
        return NULL;
    lines += strlen(WORD) + strspn(lines + strlen(WORD), " \t\r");
    if (*lines++ != '\n')
        return NULL;
    for (Text line = lines; line != NULL; line = next_line(line)) {
        Text marker = line + strspn(line, " ");
        Text rest = marker + strspn(marker, "`");

        if ((size_t)(rest - marker) >= ticks && marker - line <= MOST_INDENT)
            return rest[strspn(rest, SPACES)] == '\0' ? textf("%.*s", (int)(line - lines), lines)
                                                      : NULL;
    }
    return NULL;
}
