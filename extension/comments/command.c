#include "comments/command.h"

#include <stdlib.h>
#include <string.h>

#include "text/buffer.h"
#include "input/duration.h"
#include "comments/markdown.h"
#include "comments/question.h"

/* GitHub allows 65,536 characters, of up to four bytes each. */
#define MAX_COMMENT_BYTES ((size_t)256 * 1024)
#define MAX_INSTRUCTION_BYTES ((size_t)64 * 1024)
#define MAX_VERB_BYTES 100
#define DEADLINE_FLAGS                                                                             \
    WORDS("--deadline", "—deadline", "–deadline", "-deadline", "/deadline", "deadline")

static const char instruct[] = "instruct";

static bool found(ChatCommand command) {
    return command.verb || command.problem;
}

static ChatCommand refuse(const char *problem) {
    return (ChatCommand){.problem = problem};
}

static bool in_word(char c) {
    return ascii_alnum(c) || c == '-' || c == '_';
}

static Span without_courtesies(Span text) {
    do
        text = span_trim(text);
    while (span_take_any(&text, WORDS("please ", "please,", "pls ")) ||
           span_take_end(
               &text, WORDS(".", "!", ",", " please", ",please", " pls", " thanks", " thank you")));
    return text;
}

static ChatCommand with_deadline(const char *verb, Span text) {
    ChatCommand command = {.verb = verb};
    if (strcmp(verb, "ship") != 0)
        return refuse("Only the command that starts a session takes a deadline.");
    do
        text = span_trim(text);
    while (span_take_any(&text, WORDS("=", ":", "\"", "'", "`")) ||
           span_take_end(&text, WORDS("\"", "'", "`")));
    const char *problem = duration_parse(text, &command.deadline_ms);
    return problem ? refuse(problem) : command;
}

/* A verb and its options, with nothing else on the line. */
static ChatCommand read_verb(Span text, bool is_prefixed) {
    static const char *const verbs[] = {"ship",        "stop",     "pause",  "resume", "abort",
                                        "follow",      "unfollow", "status", "help",   "summarize",
                                        "investigate", "triage",   "rebase", NULL};
    Span word = span_take_while(&text, in_word);
    Words verb = verbs;
    if (span_is(word, "abort-ship"))
        word = span_of("abort");
    if (span_is(word, "summarise"))
        word = span_of("summarize");
    while (*verb && !span_is(word, *verb))
        verb++;
    if (!*verb)
        return (ChatCommand){0};
    text = span_trim(text);
    if (text.length == 0)
        return (ChatCommand){.verb = *verb};
    bool is_option =
        span_starts(text, "/") || (span_starts(text, "--") && ascii_letter(span_at(text, 2)));
    bool has_flag = span_take_any(&text, DEADLINE_FLAGS);
    ChatCommand command = with_deadline(*verb, text);
    if (command.verb || (has_flag && (is_option || is_prefixed)))
        return command;
    if (is_option && (is_prefixed || verb == verbs))
        return refuse("The only option is --deadline, as in \"--deadline 2h\".");
    return (ChatCommand){0};
}

static ChatCommand read_prefixed(Span line) {
    line = without_courtesies(line);
    return span_take(&line, "bot:") ? read_verb(span_trim(line), true) : (ChatCommand){0};
}

static bool is_greeting(Span word) {
    span_take_end(&word, WORDS(","));
    return span_starts(word, "@") || span_is_any(word, WORDS("hey", "hi", "hello", "please", "ok",
                                                             "okay", "now", "also", "and"));
}

/* Leaves what follows the trigger phrase, if the text starts with it as a whole word. */
static bool take_mention(Span *text, Span trigger) {
    if (span_find(span_first(*text, trigger.length), trigger) != 0)
        return false;
    Span after = span_from(*text, trigger.length);
    span_take(&after, "[bot]");
    if (!span_take_any(&after, WORDS(",", ":")) && after.length > 0 &&
        span_trim_start(span_first(after, 3)).start == after.start)
        return false;
    *text = span_trim_start(after);
    return true;
}

static bool is_request(Span text) {
    return span_like(text, WORDS("please *", "can you *", "could you *"));
}

/*
 * Finds the trigger phrase where it addresses ship, outside inline code: at the start of a
 * sentence, before a polite request, or between a comma and a bare verb.
 */
static bool find_mention(Span line, Span trigger, Span *after) {
    bool in_code = false;
    bool starts_sentence = true;
    bool follows_comma = false;
    for (line = span_trim(line); line.length > 0 && trigger.length > 0;
         line = span_trim_start(line)) {
        *after = line;
        if (!in_code && take_mention(after, trigger) &&
            (starts_sentence || is_request(*after) ||
             (follows_comma && after->length < MAX_VERB_BYTES &&
              read_verb(without_courtesies(*after), false).verb)))
            return true;
        Span word = span_take_until(&line, " \t");
        for (size_t i = 0; i < word.length; i++)
            in_code ^= word.start[i] == '`' && span_at(word, i + 1) != '`';
        starts_sentence =
            span_like(word, WORDS("*.", "*!", "*?")) || (starts_sentence && is_greeting(word));
        follows_comma = span_ends(word, ",");
    }
    return false;
}

static ChatCommand read_addressed(Span text) {
    ChatCommand command = read_prefixed(text);
    if (found(command))
        return command;
    Span bare = without_courtesies(text);
    /* "Status?" asks for what the word does. "Abort?" does not. */
    if (span_is_any(bare, WORDS("status?", "help?")))
        bare.length--;
    command = read_verb(bare, false);
    if (!found(command))
        command.verb = instruct;
    command.by_mention = true;
    return command;
}

/* `words` gets what follows a mention. */
static ChatCommand read_line(Span line, Span trigger, Span *words) {
    if (span_starts(line, COMMAND_ESCAPE))
        return (ChatCommand){0};
    ChatCommand command = read_prefixed(line);
    if (found(command) || !find_mention(line, trigger, words))
        return command;

    return read_addressed(*words);
}

bool line_holds_command(Span line, Span trigger) {
    Span words;
    return found(read_line(line, trigger, &words));
}

static bool same_command(ChatCommand a, ChatCommand b) {
    return strcmp(a.verb, b.verb) == 0 && a.deadline_ms == b.deadline_ms;
}

static ChatCommand finish_instruction(Buffer *words) {
    Span text = span_trim(buffer_span(words));
    if (text.length == 0)
        return refuse("Nothing follows the mention. Add a command or an instruction.");
    if (text.length > MAX_INSTRUCTION_BYTES)
        return refuse("The instruction is longer than 64 KiB.");
    /* The verb may be on the line below the mention. */
    ChatCommand command = read_addressed(text);
    if (command.verb != instruct)
        return command;
    if (is_question(text))
        command.verb = "ask";
    command.instruction = words->failed ? NULL : strndup(text.start, text.length);
    return command.instruction ? command
                               : refuse("There is not enough memory for the instruction.");
}

static ChatCommand read_comment(Span body, Span trigger, Markdown *markdown, Buffer *instruction) {
    ChatCommand command = {0};
    Span line;
    while (span_take_line(&body, &line)) {
        bool is_prose = markdown_step(markdown, line);
        Span visible = buffer_span(&markdown->visible);
        Span words = visible;
        ChatCommand next = is_prose ? read_line(visible, trigger, &words) : (ChatCommand){0};
        if (next.problem)
            return next;
        if (next.verb && command.verb && !same_command(command, next))
            return refuse("The comment holds several different commands. Give one per comment.");
        if (command.verb == instruct || next.verb == instruct) {
            buffer_add(instruction, command.verb ? visible : words);
            buffer_add_char(instruction, '\n');
        }
        if (!command.verb)
            command = next;
    }
    return command.verb == instruct ? finish_instruction(instruction) : command;
}

ChatCommand command_in_comment(Span body, Span trigger) {
    Markdown markdown = {0};
    Buffer instruction = {0};
    span_take(&body, "\xEF\xBB\xBF");
    ChatCommand command = read_comment(span_clip(body, MAX_COMMENT_BYTES), span_trim(trigger),
                                       &markdown, &instruction);
    buffer_discard(&markdown.visible);
    buffer_discard(&instruction);
    if (body.length <= MAX_COMMENT_BYTES || !found(command))
        return command;
    free(command.instruction);
    return refuse("The comment is longer than 256 KiB.");
}

ChatCommand command_in_label(Span label) {
    return read_prefixed(label);
}
