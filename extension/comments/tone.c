/* The tone of a remark. Only what the lists below explain in full is taken to ask nothing. */
#include "comments/tone.h"

#include "comments/markdown.h"
#include "comments/wording.h"

#define MAX_REMARK_BYTES ((size_t)256 * 1024)
#define MAX_COMMAND_BYTES 200
#define MAX_COMMAND_WORDS 8
#define MAX_PLAIN_WORDS 300

/* clang-format off */
#define GOOD "good|great|nice|fine|ok|okay|awesome|excellent|perfect|amazing|fantastic|wonderful|brilliant|cool|neat|" \
             "sweet|lovely|beautiful|solid|clean|reasonable|superb|helpful|sensible"
#define VERY "|very|really|so|super|pretty|all"
#define IT "it|this|that|these|everything|all|change|changes|code|pr|patch|fix"
#define IT_IS "its|thats|is|are|was"
#define WORK "work|job|catch|find|fix|fixes|change|changes|pr|patch|stuff|one|cleanup|refactor|improvement|improvements|" \
             "addition|contribution|help|update|updates|review|feedback|explanation|effort|turnaround|response|reply|patience|tests"
#define DOING "fixing|doing|adding|updating|handling|addressing|contributing|reviewing|explaining|checking|clarifying|" \
              "catching|tackling|working|looking|cleaning|picking|following"
#define MERGE "merge|land|ship|submit|automerge"
#define MERGING "merge|merging|merged|merges|land|landing|landed|lands|automerge"
#define DONT "dont|not|never|cant|cannot|shouldnt|mustnt|wont|wouldnt"
#define ONCE_GREEN "once|when|after|if|assuming|pending |the |all ci|tests|checks|build|its |is|are|goes|turns pass|passes|green|happy"

static const char *const pleasantries[] = {
    ".|,|@|and|cc|fyi|ping|hi|hey|hello|oh|ah|wow|yay|woohoo|hooray|haha|lol|cheers|kudos|congrats|bravo|+1|again",
    "lgtm|sgtm|ack|utack|acked|acknowledged|approve|approved|approving|noted|understood|agreed|shipit|np",
    "👍|🎉|🚀|❤|💯|🙏|👏|🙌|✅|✔|☑|🔥|✨|😄|😀|😃|😁|😊|🙂|😍|🥳|🤩|👌|💪|🚢|⭐|🌟|💚|💙|💜|💖|😎|🤝|👀|🐿",
    ":+1:|:thumbsup:|:tada:|:rocket:|:heart:|:100:|:pray:|:clap:|:raised_hands:|:white_check_mark:|:heavy_check_mark:|"
    ":fire:|:sparkles:|:smile:|:smiley:|:ok_hand:|:muscle:|:ship:|:shipit:|:star:|:eyes:|:slightly_smiling_face:",
    "|many|big|huge thanks|thx|ty|tysm|tnx|thankyou |all|everyone|both|folks|team",
    "thank you |all|both", "so|very much $", "a lot|ton|bunch|million", "|much appreciated", "|i |really appreciate|love|like it|this|that",
    "for |all |the|your|this|that |quick|fast|great|nice|detailed|hard " WORK, "for this|that",
    "for " DOING " |on|into|at |it|this|that|these |up", "for taking care of it|this|that", "for taking it|this|that on",
    VERY " " GOOD " |" WORK,
    "|the |" IT " |all look|looks|looking|seems|sounds " VERY " " GOOD "|right|correct |now|overall",
    "|the |" IT " " IT_IS " |a " VERY " " GOOD " |" WORK,
    "to|by|for|with|from me|us $", "|" IT " makes sense", "|" IT " works for me", "|" IT " works |great|well|now $",
    "well done", "nice|good|great work|job on |the " WORK "|this", "^ done|fixed|merged $", "got it", "i see|agree|approve $", "no problem|worries|objection|objections|concerns",
    "no |further|more|other comments", "nothing |else|more to add", "youre welcome", "friendly|gentle ping",
    ONCE_GREEN,
    "i have read the cla document and i hereby sign the cla",
    NULL};

static const char *const releases[] = {
    "|this|it|we |is|are|its|were |now ok|okay|good|fine|safe|ready|clear to " MERGE "|go |it|this|in |now",
    "^ |the * has|is|was |been |now run|landed|merged|released|deployed|done|out ,|. |so ok|okay|good|fine|safe|ready to " MERGE "|go |now",
    "ready for merge|merging |now", "^ |please " MERGE " |it|this when|whenever |youre ready $",
    "|you|we can|may |now " MERGE " |it|this |now", "|this|it can |now be merged|landed |now", "|this|it can go in |now",
    "feel free to " MERGE " |it|this |now", "|please go ahead $", "|please go ahead and " MERGE " |it|this |now",
    "^ |please|lets " MERGE " |it|this|away |now $", "lets " MERGE " |it|this |now",
    "unhold|unholding|unblocked|unblocking |now", "|this|it |is|its no longer blocked|blocking", "|this|it |is|its no longer on hold",
    "|this|it |is|its not blocked anymore", "|the|my hold|block |is lifted|removed|released",
    "|im lifting|removing|releasing|lifted|removed the|my hold|block", "no need to wait|hold |off |anymore",
    NULL};

static const char *const holds[] = {
    DONT " |yet|be|get|to|auto|actually " MERGING, DONT " be auto merged", DONT " |be ship|shipped this|it|yet|until|before",
    "dont|not think|believe ~ " MERGING, DONT " |let |it|this go in $", DONT " |let |it|this go in yet|until|before|without",
    "not|isnt|arent |yet|quite ready|safe|ok|okay|good to|for |be " MERGING "|go", "not|isnt |yet|quite ready $", "not|isnt |quite ready yet",
    "no|stop|avoid|delay|postpone|defer|pause|block|blocking|blocks|cancel |the|this |auto merge|merging|automerge $",
    "no|stop|avoid|delay|postpone|defer|refrain |from merging", "dnm|donotmerge|dontmerge|nack|nak|veto|⛔|🛑|🚫|✋",
    "^ |concept -1 $", "^ -1 on|from|for|to", "^ |please|pls hold|wait|stop |on|up |please|pls $", "^ not yet $",
    "hold|holding |this|it off", "hold|holding |on |this|it|the |pr|merge until|till|for|pending", "on hold",
    "please|pls|lets|should hold|wait $", "please|pls|lets|should hold this|it|the|merging",
    "^ |please|pls|lets wait|waiting for|on|until|till", "lets|please|pls wait for|on|until|till|with|a",
    "we|id|this|pr |should|must|need|needs|have|has|rather |to wait for|on|until|till|with",
    "wait ~ " MERGING, "blocked on|by|until|till|pending", "^ |still blocked|blocking|blocker $", "this|pr|its |is |still blocked $",
    "before|prior |to |we|you|i|this|it|anyone |pr |can|is|gets|being |be " MERGING, "before this|it goes|ships",
    MERGING " |this|it |pr |only after|once|when|until|later|tomorrow|next", "only " MERGING " ~ after|once|when|if",
    MERGING " ~ first $", "depends on |pr #", "merge|code|release freeze", "hold on " MERGING, "^ |im|were holding this|it|for|until",
    "keep|leave this|it |pr open|unmerged until|till|for", "lets|please|pls park|postpone|defer|shelve|pause this|it", "go|goes in after|first|later",
    "leave |the " MERGING " to", "ill|will " MERGE " |this|it myself|manually|by", "let me|us ~ first $", "needs|need|requires ~ sign off", "needs|need|requires ~ signoff",
    DONT " go |in to|into main|master|prod|production", DONT " release|deploy this|it yet|until|before", "can|could this|it wait",
    "i object|oppose", "im|am against|opposed |to this|merging", DONT " |actually|really want ~ " MERGING,  "^ once|after|when ~ , ~ to|can|please " MERGE " |it|this $", "^ not before|until|till", "^ not for|in this|the |current release", "still |a wip|draft $", "^ wip $", "still |a work in progress",
    NULL};

/* These look like holds. */
static const char *const no_holds[] = {
    "no|not|dont need|reason to wait|hold |off ~ " MERGING, "no|not|dont need|reason to wait|hold |off",
    "not|longer|isnt blocked|blocking", "not|longer|isnt on hold", "non blocking", "dont|not hold off",
    "cant|cannot wait ~ " MERGING, "why not " MERGING, DONT " merge the|these|those two|three",
    "before|after merging the|these|those two|three",
    NULL};

static const char *const bots[] = {
    "dependabot", "renovate", "coderabbitai", "codex", "gemini-code-assist", "greptile", "greptileai", "greptile-apps", "sourcery-ai", "cursor", "copilot",
    "claude", "mergify", "mergifyio", "bors", "rustbot", "rultor", "pytorchbot", "*-bot", "*[bot]", NULL};

static const char *const bot_verbs[] = {
    "|please |full review|rebase|recreate|merge|squash|ignore|resolve|pause|resume|summary|help|update|refresh|queue|requeue|backport|run|test|try|retry|r|label|ready",
    NULL};

static const char *const bot_commands[] = {
    "ok to test $", "retest|test this please $", "recheck $", "run ci $", "pre commit . ci run|autofix $", "bugbot|cursor run|review $",
    "bors r|try|merge|retry |+ $",
    NULL};

static const char *const slash_commands[] = {
    "test|retest|rerun|run|azp|cc|uncc|assign|unassign|label|remove|kind|area|sig|priority|milestone|triage|cherry|cherrypick|"
    "backport|gemini|review|ok|lgtm|approve|override|deploy|build|benchmark|release",
    NULL};
/* clang-format on */

typedef struct Reading {
    Wording prose;
    bool holds, releases; /* by a command */
    bool hides_rest;      /* by a "<!--" that is never closed, and may be meant as text */
} Reading;

static bool addresses_a_bot(Span line) {
    if (!span_take(&line, "@"))
        return false;
    Span login = span_take_field(&line, " \t");
    Wording order = wording_of(line);
    return span_like(login, bots) && !span_starts(login, "ship") &&
           phrase_end(&order, 0, bot_verbs) && !wording_has(&order, WORDS(",|. *", "but|also|?"));
}

/* Whether the line is a command for another bot. */
static bool read_command(Reading *reading, Span line) {
    if (span_like(line, WORDS("/unhold", "/hold cancel", "/remove-hold", "/unhold *"))) {
        reading->releases = true;
        return !span_starts(line, "/unhold ");
    }
    if (span_like(line, WORDS("/hold", "/hold *", "/wip", "/block", "/lgtm cancel", "/remove-lgtm",
                              "/approve cancel", "/remove-approve", "*bors r-", "@* cancel merge")))
        reading->holds = true;
    Wording words = wording_of(span_first(line, MAX_COMMAND_BYTES));
    if (line.length > MAX_COMMAND_BYTES || words.count == 0 || words.count > MAX_COMMAND_WORDS ||
        wording_has(&words, holds))
        return false;
    if (line.start[0] == '/' && ascii_letter(span_at(line, 1)))
        return span_made_of(span_from(line, 1), "-_") ||
               (phrase_end(&words, 0, slash_commands) &&
                !wording_has(&words, WORDS("but|please|is|should|needs|?")));
    return addresses_a_bot(line) || phrase_end(&words, 0, bot_commands) == words.count;
}

/* Mail programs wrap "On DATE, NAME wrote:", so the next line counts too. */
static bool introduces_quote(Span line, Span rest) {
    Span next = span_of("");
    span_take_line(&rest, &next);
    return span_starts(line, "On ") && (span_has(line, "@") || span_has(next, "@")) &&
           (span_ends(line, "wrote:") || span_ends(span_trim(next), "wrote:"));
}

static bool opens_mail_tail(Span line, Span rest) {
    return span_like(line, WORDS("--*Original Message*--", "Reply to this email directly*",
                                 "You are receiving this because*")) ||
           (span_like(line, WORDS("________*")) && span_starts(span_trim_start(rest), "From:"));
}

static Reading read_remark(Span body) {
    Reading reading = {0};
    Markdown markdown = {0};
    Span line;
    while (span_take_line(&body, &line)) {
        bool is_prose = markdown_step(&markdown, line);
        Span text = span_trim(buffer_span(&markdown.visible));
        if (!is_prose) {
            /* Code says nothing about merging, but it may be a suggestion. */
            if (text.length > 0 && !span_starts(text, ">"))
                wording_add_line(&reading.prose, span_of("`"));
        } else if (opens_mail_tail(text, body)) {
            break;
        } else if (introduces_quote(text, body)) {
            if (!span_ends(text, "wrote:"))
                span_take_line(&body, &line);
        } else if (!span_like(text, WORDS("Sent from my iP*", "Get Outlook for *")) &&
                   !read_command(&reading, text)) {
            wording_add_line(&reading.prose, text);
        }
    }
    reading.hides_rest = markdown.in_comment;
    buffer_discard(&markdown.visible);
    return reading;
}

Tone remark_tone(Text body) {
    Span text = span_of(body);
    span_take(&text, "\xEF\xBB\xBF");
    Reading reading = read_remark(span_clip(text, MAX_REMARK_BYTES));
    bool may_be_plain = text.length <= MAX_REMARK_BYTES && !reading.hides_rest &&
                        reading.prose.count <= MAX_PLAIN_WORDS;
    if (reading.holds)
        return TONE_HOLD;
    if (may_be_plain && wording_made_of(&reading.prose, pleasantries, NULL))
        return reading.releases ? TONE_RELEASE : TONE_PLAIN;
    if (may_be_plain && wording_made_of(&reading.prose, pleasantries, releases))
        return TONE_RELEASE;
    return wording_has_except(&reading.prose, holds, no_holds) ? TONE_HOLD : TONE_REQUEST;
}
