/* What must hold of any inert text. The unit test and the fuzzer share it. */
#ifndef SHIP_TESTS_INERT_PROPERTIES_H
#define SHIP_TESTS_INERT_PROPERTIES_H

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "comments/command.h"

static inline const char *active_syntax(const char *text) {
    static const char *const patterns[] = {
        "(^|[^a-z0-9])@[a-z0-9]",
        "<[a-z/!?]",
        "!\\[",
        "&(#|commat;)",
        "(^|\\n)[ \\t]*/[a-z]+( |\\n|$)",
        "(^|[ \\n])(close[sd]?|fix(e[sd])?|resolve[sd]?):?[ \\n]+([a-z]+/[a-z]+)?#[0-9]"};
    static GRegex *compiled[G_N_ELEMENTS(patterns)];
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (!compiled[i])
            compiled[i] = g_regex_new(patterns[i], G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        if (g_regex_match(compiled[i], text, 0, NULL))
            return patterns[i];
    }
    return NULL;
}

/* NULL, or the property that does not hold. */
static inline const char *inert_fault(const char *text, size_t max_bytes, const char *trigger,
                                      bool keeps_code) {
    if (strlen(text) > max_bytes)
        return "too long";
    if (!g_utf8_validate(text, -1, NULL))
        return "not UTF-8";
    /* A command after the text is found only if the text has none and leaves nothing open. */
    g_autofree char *followed = g_strconcat(text, "\n\nbot:ship --deadline 77s", NULL);
    ChatCommand alone = command_in_comment(span_of(text), span_of(trigger));
    ChatCommand after = command_in_comment(span_of(followed), span_of(trigger));
    free(alone.instruction);
    free(after.instruction);
    if (alone.verb || alone.problem)
        return "holds a command";
    if (after.deadline_ms != 77000)
        return "leaves a block open";
    if (strstr(text, "<!-- ship:"))
        return "forges a marker";
    return keeps_code ? NULL : active_syntax(text);
}

#endif
