#include "comments/command.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "text/buffer.h"
#include "input/duration.h"

typedef struct Case {
    const char *text;
    const char *outcome; /* "verb seconds instruction", "!" and part of a problem, or "" */
} Case;

/* clang-format off */
static const Case durations[] = {
    {"90m", "5400"}, {"1.5h", "5400"}, {"1,5 H", "5400"}, {"1h30m", "5400"}, {" 1 hour and 30 mins\r\n", "5400"},
    {".5d", "43200"}, {"2 Days, 1s", "172801"}, {"1w", "604800"},
    {"", "!missing"}, {"90", "!needs a unit"}, {"1h30", "!needs a unit"}, {"1:30", "!needs a unit"},
    {"2 months", "!units of"}, {"-1h", "!at least"}, {"0m", "!at least"}, {"1h1h", "!twice"},
    {"1,500s", "!comma"}, {"soon", "!numbers with units"}, {"99999999999999999999999d", "!at most"},
};

static const Case comments[] = {
    {"bot:ship", "ship 0 "},
    {"\xEF\xBB\xBF  BOT:Ship  --Deadline  1.5H.\r\n", "ship 5400 "},
    {"Looks good.\r\n\r\nbot:ship --deadline=90m please\r\nThanks", "ship 5400 "},
    {"bot:ship —deadline \"2 hours\"", "ship 7200 "},
    {"bot: ship 2h", "ship 7200 "},
    {"bot:stop", "stop 0 "},
    {"Please bot:resume!", "resume 0 "},
    {"Bot:Follow", "follow 0 "},
    {"bot: unfollow, thanks", "unfollow 0 "},
    {"bot:abort-ship", "abort 0 "},
    {"@ship ship --deadline 1h30m", "ship 5400 "},
    {"@SHIP Pause.", "pause 0 "},
    {"@ship, please stop", "stop 0 "},
    {"@ship:\xC2\xA0resume, please.", "resume 0 "},
    {"@ship\xC2\xA0" "abort", "abort 0 "},
    {"@ship[bot] stop", "stop 0 "},
    {"@ship\nresume", "resume 0 "},
    {"@ship stop\n\nI will take it from here.", "stop 0 "},
    {"@ship stop <!-- sent from a template -->", "stop 0 "},
    {"That was wrong. Hey @ship stop", "stop 0 "},
    {"That was wrong.  @ship stop", "stop 0 "},
    {"LGTM, @ship resume", "resume 0 "},
    {"@alice @ship pause", "pause 0 "},
    {"cc @ship please rename it", "instruct 0 please rename it"},
    {"bot:stop\nbot:stop", "stop 0 "},
    {"> bot:ship\n\nbot:stop", "stop 0 "},
    {"```\nbot:ship\n```\nbot:stop", "stop 0 "},
    {"Use `<!--` here\nbot:stop", "stop 0 "},

    {"@ship status", "status 0 "},
    {"@ship Status?", "status 0 "},
    {"@ship help", "help 0 "},
    {"bot:summarise", "summarize 0 "},
    {"@ship rebase please", "rebase 0 "},
    {"@ship Why does this fail?", "ask 0 Why does this fail?"},

    {"@ship stop using the old API", "instruct 0 stop using the old API"},
    {"@ship stop 2h timeouts", "instruct 0 stop 2h timeouts"},
    {"@ship resume --force is broken", "instruct 0 resume --force is broken"},
    {"@ship Please rename it.", "instruct 0 Please rename it."},
    {"Hi @ship, use this:\r\n```sh\r\nbot:stop <!-- x -->\r\n```\r\n> note\r\n", "instruct 0 use this:\n```sh\nbot:stop <!-- x -->\n```\n> note"},
    {"@ship fix it <!-- and\nmore -->now", "instruct 0 fix it\nnow"},
    {"@ship\n\nfix the lint", "instruct 0 fix the lint"},
    {"@ship fix a\n@ship fix b", "instruct 0 fix a\n@ship fix b"},

    {"", ""}, {"@shipper stop", ""}, {"@ship-it stop", ""}, {"a@ship stop", ""}, {"@ship/admins stop", ""},
    {"@ship's reply was odd", ""}, {"I think @ship is great", ""}, {"As I said, @ship is great", ""}, {"Thanks @ship", ""},
    {"Thanks, @ship", ""}, {"Write bot:ship to start", ""}, {"bot:ship is how you start", ""}, {"bot:shipping", ""},
    {"`bot:ship`", ""}, {"Try `this. @ship stop`", ""}, {"> @ship stop", ""}, {" > Yes. @ship stop", ""},
    {"````\n```\nbot:ship\n````", ""}, {"~~~\n```\nbot:ship", ""}, {"- ```\n  bot:ship\n  ```", ""},
    {"Like so:\n\n    bot:ship", ""}, {"<!--\nbot:ship\n-->", ""}, {"<!-- bot:ship -->", ""},
    {"<pre>\nbot:ship\n</pre>", ""}, {"Like so: <pre>\nbot:ship\n</pre>", ""},

    {"bot:ship --deadline soon", "!numbers with units"},
    {"@ship ship --deadline 2", "!needs a unit"},
    {"bot:ship --deadline", "!missing"},
    {"bot:ship --dedline 2h", "!only option"},
    {"bot:stop --deadline 2h", "!takes a deadline"},
    {"bot:stop\nbot:resume", "!several different"},
    {"bot:ship 1h\nbot:ship 2h", "!several different"},
    {"@ship fix it\nbot:abort-ship", "!several different"},
    {"@ship", "!Nothing follows"},
};

static const Case labels[] = {
    {"bot:ship", "ship 0 "}, {"Bot:Ship/Deadline=2H", "ship 7200 "}, {"bot:abort-ship", "abort 0 "},
    {"bot:ship/deadline=never", "!numbers with units"}, {"bug", ""}, {"@ship stop", ""}, {"bot:translate", ""},
};
/* clang-format on */

static void expect(const Case *row, const char *problem, const char *outcome) {
    bool passed = problem ? row->outcome[0] == '!' && strstr(problem, row->outcome + 1)
                          : !strcmp(outcome, row->outcome);
    report(passed, row->text, problem ? problem : outcome);
}

static void expect_command(const Case *row, ChatCommand command) {
    char outcome[200] = "";
    if (command.verb)
        (void)snprintf(outcome, sizeof outcome, "%s %ld %s", command.verb,
                       (long)(command.deadline_ms / 1000),
                       command.instruction ? command.instruction : "");
    expect(row, command.verb ? NULL : command.problem, outcome);
    free(command.instruction);
}

static ChatCommand comment(const char *text, const char *trigger) {
    return command_in_comment(span_of(text), span_of(trigger));
}

static void expect_padded(const Case *row, size_t padding) {
    Buffer text = {0};
    buffer_add_text(&text, row->text);
    for (size_t i = 0; i < padding; i++)
        buffer_add_char(&text, 'x');
    expect_command(row, command_in_comment(buffer_span(&text), span_of("@ship")));
    buffer_discard(&text);
}

int main(void) {
    EACH (row, durations) {
        int64_t milliseconds = 0;
        char seconds[32];
        const char *problem = duration_parse(span_of(row->text), &milliseconds);
        (void)snprintf(seconds, sizeof seconds, "%ld", (long)(milliseconds / 1000));
        expect(row, problem, seconds);
    }
    EACH (row, comments)
        expect_command(row, comment(row->text, "@ship"));
    EACH (row, labels)
        expect_command(row, command_in_label(span_of(row->text)));
    expect_command(&(Case){"another trigger", "stop 0 "}, comment("Hey Robot stop", "hey robot"));
    expect_command(&(Case){"the old trigger", ""}, comment("@ship stop", "/robot"));
    expect_command(&(Case){"no trigger", ""}, comment("stop", ""));
    report(comment("@ship stop", "@ship").by_mention && !comment("bot:stop", "@ship").by_mention,
           "a mention is told from bot:stop", NULL);
    expect_padded(&(Case){"@ship fix ", "!64 KiB"}, 70000);
    expect_padded(&(Case){"bot:stop\n", "!256 KiB"}, 300000);
    expect_padded(&(Case){"a long comment without a command", ""}, 300000);
    return 0;
}
