#include "comments/commit_message.h"

#include "arena.h"
#undef EACH
#include "report.h"

#define TEN_WORDS "word word word word word word word word word word "

/* clang-format off */
static Text plain[] = {"Add a parser", "fix: one stray type", "Mend the lexer"};
static Text typed[] = {"feat(api)!: add a parser", "fix: mend the lexer\n\nSigned-off-by: A <a@example.com>", "Tidy"};
static Text keyed[] = {"ABC-12: Add a parser\n\nSigned-off-by: A", "ABC-9: Mend it\n\nSigned-off-by: A", "Tidy"};

static const struct {
    Text *history;
    Text written, wanted;
} messages[] = {
    {plain, "Round halves up\n\nThey went down.", "Round halves up\n\nThey went down."},
    {plain, "\r\n Round halves up\r\nThey went down.\r\n", "Round halves up\n\nThey went down."},
    {plain, "Round up\n\nCo-Authored-By: Bob <b@example.com>\nSigned-off-by: Bob", "Round up"},
    {plain, "Round up [skip ci]", NULL},
    {plain, "Round up\n\n[CI SKIP]", NULL},
    {plain, "Round up\n\n\nskip-checks: true", NULL},
    {plain, " \n", NULL},
    {plain, "Reviewed-by: Bob", NULL},
    {plain, "Round up\n\n" TEN_WORDS TEN_WORDS "end",
     "Round up\n\n" TEN_WORDS "word word word word\nword word word word word word end"},
    {typed, "Round halves up.", "fix: round halves up"},
    {typed, "Test(Math)!: Round halves up", "test(Math)!: round halves up"},
    {typed, "math: round halves up", "fix: math: round halves up"},
    {typed, "UTF-8 names are kept", "fix: UTF-8 names are kept"},
    {typed, "ABC-3 feat: round up", "ABC-3 feat: round up"},
    {typed, "fix: \n\nNo subject.", NULL},
    {typed, TEN_WORDS TEN_WORDS, NULL},
    {keyed, "Round up", "ABC-12: Round up"},
    {keyed, "[XY-1] Round up", "[XY-1] Round up"},
};
/* clang-format on */

int main(void) {
    Text own = conventional_message(conventions_of((Texts){typed, 3}), "fix", "Fix test");

    EACH (message, messages) {
        Text got =
            agents_message(conventions_of((Texts){message->history, 3}), "fix", message->written);

        report(message->wanted == NULL ? got == NULL : same(got, message->wanted), message->written,
               got);
    }
    report(same(own, "fix: fix test"), "ship's own words follow the history", own);
    report(conventions_of((Texts){keyed, 3}).signs_off, "most sign off", "no");
    report(!conventions_of((Texts){typed, 3}).signs_off, "one signs off", "yes");
    report(!conventions_of((Texts){0}).has_types, "no history", "types");
    arena_empty();
    return 0;
}
