#include "comments/inert.h"

#include "inert_properties.h"
#include "report.h"

#define Z "\xE2\x80\x8B"
#define ROUNDS 20000

/* clang-format off */
static const char *const untouched[] = {
    "", "## Plan\n\n1. Fix `parse()` in **src/a.c**\n2. See [the docs](https://example.com/a) and #12\n",
    "| a | b |\n|---|---|\n| 1 < 2 | x@example.com |", "```c\nif (a && b)\n    return /usr/bin;\n```",
    "This fixes the crash. Déjà vu 🚢",
};

static const struct { const char *text, *inert; size_t max_bytes; } changed[] = {
    {"cc @alice, (@acme/team)", "cc @" Z "alice, (@" Z "acme/team)", 99},
    {"&#64;alice", "&" Z "#64;alice", 99},
    {"bot:abort-ship", COMMAND_ESCAPE "bot:abort-ship", 99},
    {"/lgtm\r\n/approve no-issue", "/" Z "lgtm\n/" Z "approve no-issue", 99},
    {"Fixes #1, **closes**: a/b#2", "F" Z "ixes #1, **c" Z "loses**: a/b#2", 99},
    {"resolved https://github.com/a/b/issues/3", "r" Z "esolved https://github.com/a/b/issues/3", 99},
    {"<!-- ship:x --><img src=x>", "<" Z "!-- ship:x --><" Z "img src=x>", 99},
    {"![a](https://example.com/a.png)", "!" Z "[a](https://example.com/a.png)", 99},
    {"````md\n```", "````md\n```\n````", 99},
    {"1. Run:\n   ```\n   make\n   ```", "1. Run:\n```\nmake\n```", 99},
    {"\x1B[31mred\x1B[0m\a \xFF", "red \xEF\xBF\xBD", 99},
    {"@\x01" "alice", "@" Z "alice", 99},
    {"ééééé", "éé…", 8},
    {"long", "", 2},
};

static const char *const pieces[] = {
    "@ship", "@", "ship", "robot", "hey robot", "/robot", "!go", "bot:", "bot:ship", "stop", "please ", " ", " ", "    ", "\t",
    "\n", "\n", "\n\n", "\r", "```", "````", "~~~", "`", "- ", "1. ", "> ", "<", "!--", "-->", "pre>", "!", "[", "fixes", "#1",
    ". ", ", ", "**", "&", "é", "\xC2\xA0", Z, "\xEF\xBB\xBF", "\xF0\x9F", "\x01", "\x1B[0m", "--deadline 2h", "…"};

static const char *const triggers[] = {"@ship", "/robot", "ship", "hey robot", "!go", "-", "é", "…"};
/* clang-format on */

static void check_random_texts(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new("");
        for (int count = g_rand_int_range(random, 1, 16); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        const char *trigger = triggers[round % G_N_ELEMENTS(triggers)];
        size_t max_bytes = (size_t)g_rand_int_range(random, 0, 100);
        char *inert = ascii_among(trigger[0], "@/")
                          ? inert_markdown(text->str, max_bytes)
                          : inert_markdown_for(trigger, text->str, max_bytes);
        const char *fault = inert_fault(inert, max_bytes, trigger);
        if (fault)
            report(false, inert, fault);
        free(inert);
        if (fault)
            return;
    }
    report(true, "random texts come out inert under any trigger phrase", NULL);
}

static void expect(const char *text, size_t max_bytes, const char *wanted) {
    char *inert = inert_markdown(text, max_bytes);
    report(strcmp(inert, wanted) == 0, text, inert);
    free(inert);
}

int main(void) {
    EACH (text, untouched)
        expect(*text, strlen(*text), *text);
    EACH (row, changed)
        expect(row->text, row->max_bytes, row->inert);
    check_random_texts();
    return 0;
}
