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
    {"``` on one line", Z "``` on one line", 99},
    {"`fixes #1` in a title", "`f" Z "ixes #1` in a title", 99},
};

static const char *const copyable[] = {
    "Use `\"@acme/ui\"` and ``Array<string> `a` ``, see [`<T>`](https://example.com/a).",
    "```ts\nimport \"@acme/ui\"; // fixes #1\n\n\tlet a: Array<string> = ![b]; /* &#1 */\nbot:stop\n```\n",
    "~~~html\n<!-- a -->\n```\n<img src=x>\n~~~", "A stray `.\n\n`a || <b>` and `x[0]: @T`",
    "| a |\n|---|\n| `<T> \\| @b` |",
};

/* In each, GitHub would show the mention as prose, or might. */
static const char *const not_code[] = {
    "`a` @x", "`a\nb` @x `c`", "\\`@x`", "``@x`", "https://a.b/`c @x`", "www.a.b/`c @x`", "<`a@b.c> @x`", "[a](`) @x`",
    "[a](b \"\n`\") @x`", "[^`a]: @x`", "[^` @x `]", "a | b\n-|-\n`c | @x`", "a | b\n-|-\n`c | d` `@x`", "> ```\n@x", "``` @x\na\n```",
    "```\na\n```\n@x", "```mermaid\n@x\n```",
};

static const struct { const char *language, *text, *block; size_t max_bytes; } blocks[] = {
    {"diff", "+@a <b>\r\n \n", "```diff\n+@a <b>\n \n```", 99},
    {"", "```\n@a\n  `````", "``````\n```\n@a\n  `````\n``````", 99},
    {"x\n@a", "<!-- ship:reply:1 -->", "```\n<" Z "!-- ship:reply:1 -->\n```", 99},
    {"mermaid", "\x1B[31m@a\x01", "```\n@a\xEF\xBF\xBD\n```", 99},
    {"", "ééééééééé", "```\néé…\n```", 16},
    {"diff", "long", "", 9},
    {"diff", "", "", 99},
};

static const char *const pieces[] = {
    "@ship", "@", "ship", "robot", "hey robot", "/robot", "!go", "bot:", "bot:ship", "stop", "please ", " ", " ", "    ", "\t",
    "\n", "\n", "\n\n", "\r", "```", "````", "~~~", "`", "- ", "1. ", "> ", "<", "!--", "-->", "pre>", "!", "[", "fixes", "#1",
    ". ", ", ", "**", "&", "é", "\xC2\xA0", Z, "\xEF\xBB\xBF", "\xF0\x9F", "\x01", "\x1B[0m", "--deadline 2h", "…",
    "``", "<!-- ship:"};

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
        bool keeps_code = g_rand_boolean(random);
        char *inert = (keeps_code ? inert_comment : inert_markdown_for)(
            !keeps_code && ascii_among(trigger[0], "@/") ? NULL : trigger, text->str, max_bytes);
        const char *fault = inert_fault(inert, max_bytes, trigger, keeps_code);
        if (fault)
            report(false, inert, fault);
        free(inert);
        if (fault)
            return;
    }
    report(true, "random texts come out inert under any trigger phrase", NULL);
}

static void expect(const char *text, char *made, const char *wanted) {
    report(strcmp(made, wanted) == 0, text, made);
    free(made);
}

static void expect_no_mention(const char *text, char *made) {
    report(!strstr(made, "@x"), text, made);
    free(made);
}

int main(void) {
    EACH (text, untouched)
        expect(*text, inert_markdown_for(NULL, *text, strlen(*text)), *text);
    EACH (row, changed)
        expect(row->text, inert_markdown_for(NULL, row->text, row->max_bytes), row->inert);
    EACH (text, copyable)
        expect(*text, inert_comment("@ship", *text, strlen(*text)), *text);
    EACH (text, not_code)
        expect_no_mention(*text, inert_comment("@ship", *text, 99));
    EACH (row, blocks)
        expect(row->text, inert_code_block(row->language, row->text, row->max_bytes), row->block);
    g_autofree char *run = g_strnfill(300, '`');
    g_autofree char *too_long = g_strdup_printf("%s\n%s\n@x", run, run + 40);
    expect_no_mention("a fence longer than GitHub counts", inert_comment("", too_long, 999));
    expect_no_mention("code that no fence can hold", inert_code_block("", too_long, 9999));
    check_random_texts();
    return 0;
}
