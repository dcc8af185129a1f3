#include "comments/tone.h"

#include "arena.h"
#include "text/buffer.h"
#undef EACH
#include "report.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
/* clang-format off */
static const char *const plain[] = {
    "", " \r\n", "LGTM", "\xEF\xBB\xBF" "lgtm!\r\n", "Thanks!", "Thank you so much @alice 🎉", "+1", "👍🏽", "❤️", ":+1: :tada:", "Nice work, thanks :)",
    "Looks good to me.", "This looks great, thanks for the quick fix!", "Thanks for working on this", "**Approved**", "cc @bob @acme/core", "ping @bob",
    "Makes sense, thanks", "LGTM once CI passes", "No objections from me", "/retest", "/lgtm\n/approve", "/test pull-unit", "/cc @bob", "/azp run",
    "@dependabot rebase", "@coderabbitai full review", "@codex review", "bors r+", "ok to test", "> Do not merge\n\nThanks",
    "<!-- do not merge -->LGTM", "I have read the CLA Document and I hereby sign the CLA",
    "Thanks!\r\n\r\nOn Mon, 4 Jan 2027 at 10:00, Bob <\r\nbob@example.com> wrote:\r\n\r\n> Please hold off\r\n",
    "~~Do not merge~~ LGTM", "LGTM\n\nSent from my iPhone", "Thanks\n________________________________\nFrom: Bob\nDo not merge",
};

static const char *const requests[] = {
    "LGTM but rename x", "thanks, is this safe?", "👎", ":-1:", "😕", ":(", "Looks good?", "Sieht gut aus", "请修改", "This has an SQL injection",
    "Not good", "Thanks for nothing", "Looks good. Add a test.", "Fix this", "tests", "Please fix", "good tests please", "Is this ok to merge?",
    "LGTM\n```suggestion\nreturn 1;\n```", "```\ndo not merge\n```", "The `do not merge` label is misspelt", "![](https://example.com/a.png)",
    "/usr/bin is the wrong place", "/api returns 500", "/test is the wrong folder", "/retest\nAnd rename x", "LGTM <!-- but", "When x is null, the lists are merged", "@bob rebase", "@claude-smith update x", "@ship-bot update x", "@codex review. Also rename x",
    "Don't merge these two lists", "Merge the two functions", "Please merge main into this", "No need to hold off, but rename x", "Non-blocking: rename x",
    "This should return -1", "The threshold is wrong", "It should wait for the lock", "OK to merge now, but add a test later", "There are no merge conflicts, why?",
    "On Monday I wrote:\nrename x", "Thanks\n\nOn 4 Jan, Bob <bob@example.com> wrote:\n> Done\n\nRename x",
};

static const char *const holds[] = {
    "Do not merge until the migration has run", "don't merge until Friday", "Don’t merge", "DONT MERGE", "do not\r\nmerge", "do-not-merge", "Do **not** merge",
    "please hold off", "DNM", "/hold", "/hold for review", "/lgtm\n/hold", "/lgtm cancel", "bors r-", "blocked on #12", "NACK", "-1", "Hold on, I want to look",
    "wait for the release before merging", "LGTM, but let's not merge this yet", "This shouldn't be merged before 2.0", "Not ready to merge", "not ready yet",
    "I don't think we should merge this", "Putting this on hold", "Let's wait for Bob", "Please add a test before merging", "Merge after the release",
    "OK to merge once the migration has run", "We need to merge #4 first", "Depends on #4", "This can't land yet", "Not blocked on CI, but don't merge",
    "/unhold\nActually, do not merge", "@dependabot don't merge", "Thanks!\nwait", "Leave the merge to me", "Let me test it first", "I object", "This must not go to main yet", "I don't want this merged",
    "Once the migration has run, ok to merge", "Keep this open until Monday",
};

static const char *const releases[] = {
    "ok to merge now", "good to go, thanks", "/unhold", "/hold cancel", "/lgtm\r\n/unhold", "This can be merged now.", "Feel free to merge 👍", "Go ahead", "LGTM, merge when ready", "The migration has run, ok to merge now", "This is good to go in now",
    "No longer blocked", "Removing the hold", "Ready to merge once CI is green", "> Do not merge\n\nSafe to merge now",
};

#define RABBIT(kind) "<!-- This is an auto-generated comment: " kind " by coderabbit.ai -->\n"

#define CODEX(status) "<!-- codex-pull-request-review-summary -->\n| Review | Status |\n| 📝 **Code Review** | " status " |\n"

static const char *const bot_errors[] = {
    "Review rate limited", "Review skipped", "Review skipped: draft pull request", RABBIT("summarize") RABBIT("rate limited") "No actionable comments were generated",
    RABBIT("summarize") RABBIT("failure"), "> [!WARNING]\n> ## Review limit reached\n", "<details>\n<summary>⚠️ Action not completed</summary>",
    "Copilot encountered an error and was unable to review this pull request.", "Copilot wasn't able to review any files in this pull request.",
    "Copilot was unable to review this pull request because the user who requested the review has reached their quota limit.",
    "You have reached your Codex usage limits for code reviews.", "> [!WARNING]\r\n> You have reached your daily quota limit.",
    "<h3>Bugbot couldn't run - usage limit reached</h3>", "Sorry @bob, you have reached your weekly rate limit of 500000 diff characters.",
    "Too many files changed for review.", "`bob` has reached the 50-credit limit for trial accounts.", "Your trial has ended.",
    "Sorry @bob, you've used your own review budget of 250,000 diff characters.", "Codex Review: Something went wrong. Try again later.", CODEX("⚠️ **Failed**"),
};

static const char *const bot_workings[] = {
    CODEX("🔄 **Running**"), "Review queued", "Review in progress", RABBIT("summarize") RABBIT("review in progress"), "🧙 Sourcery is reviewing your pull request!",
};

static const char *const bot_passes[] = {
    "Review completed", RABBIT("summarize") "No actionable comments were generated in the recent review. 🎉\n\nRate limit exceeded errors are now retried.",
    "**Actionable comments posted: 0**", "Codex Review: Didn't find any major issues. Bravo.", "✅ Bugbot reviewed your changes and found no new issues!",
    "## Pull request overview\n\nHandles a spent quota.\n\nCopilot reviewed 2 out of 2 changed files in this pull request and generated no comments.",
    "Hey - I've reviewed your changes and they look great!", "<sub>3 files reviewed, no comments</sub>", CODEX("✅ **Completed**"),
    "## Copilot review overview\n### 🟢 Approval recommended", "## Code Review\n\nIt retries on a rate limit. I have no feedback to provide.\n\n> [!IMPORTANT]",
};

static const char *const bot_others[] = {
    "", "**Actionable comments posted: 2**\n\nRate limit exceeded\n", "### Empty findings hide rate limits", "Review failed jobs before retrying",
    "Copilot reviewed 2 out of 2 changed files in this pull request and generated 3 comments.", "Match this:\n```\n" RABBIT("rate limited") "```",
    "## Code Review\n\nYou have reached your daily quota limit is what the user sees.", "`Review skipped` is not handled",
    "### 🔵 Needs a closer look\n- **Comments generated:** 0",
    "**Actionable comments posted: 0**\n\n> <summary>⚠️ Outside diff range comments (1)</summary>",
};

static const char *const holding_labels[] = {
    "do-not-merge", "DO NOT MERGE", "don't merge", "DNM", "do-not-merge/hold", "status: on hold", "blocked", "wip", "🚧", "do_not_merge", "DoNotMerge",
    "S-blocked", "Work in progress", "no-merge", "status:blocked:api", ":no_entry: hold",
};
static const char *const other_labels[] = {"", "bug", "threshold", "unblocked", "not blocked", "swipe", "ready to merge", "automerge", "release-blocker", "no-merge-conflicts"};

static const char *const holding_titles[] = {
    "[WIP] Add x", "WIP: add x", "wip add x", "Add x (WIP)", "Draft: add x", "[Draft] x", "🚧 Add x", "DO NOT MERGE testing CI", "[DNM] x", "Add x - don't merge",
    "feat: [do-not-merge] x", "[on hold] x", "Test only, do not merge yet",
};
static const char *const other_titles[] = {
    "", "wipe cache", "Raise the threshold", "Fix draft saving", "Draft saving is faster", "fix(draft): save it", "Hold the lock longer", "Don't merge adjacent spans",
    "Show blocked users", "Add a WIP limit to boards",
};
/* clang-format on */
/* NOLINTEND(bugprone-suspicious-missing-comma) */

#define EXPECT(table, reader, wanted)                                                              \
    EACH (row, table) {                                                                            \
        int got = reader(*row);                                                                    \
        report(got == (wanted), textf(#table ": %s", *row), textf("%d", got));                     \
    }

static void expect_repeated(Text piece, size_t bytes, Text ending, Tone wanted, Text name) {
    Buffer text = {0};
    while (text.length < bytes)
        buffer_add_text(&text, piece);
    buffer_add_text(&text, ending);
    char *body = buffer_finish(&text);
    report(remark_tone(body) == wanted, name, NULL);
    free(body);
}

int main(void) {
    EXPECT(plain, remark_tone, TONE_PLAIN)
    EXPECT(requests, remark_tone, TONE_REQUEST)
    EXPECT(holds, remark_tone, TONE_HOLD)
    EXPECT(releases, remark_tone, TONE_RELEASE)
    EXPECT(bot_errors, bot_word, BOT_ERROR)
    EXPECT(bot_workings, bot_word, BOT_WORKING)
    EXPECT(bot_passes, bot_word, BOT_CLEAN)
    EXPECT(bot_others, bot_word, BOT_SAYS_NOTHING)
    EXPECT(holding_labels, label_holds_merge, true)
    EXPECT(other_labels, label_holds_merge, false)
    EXPECT(holding_titles, title_holds_merge, true)
    EXPECT(other_titles, title_holds_merge, false)
    report(remark_tone(NULL) == TONE_PLAIN && bot_word(NULL) == BOT_SAYS_NOTHING &&
               !label_holds_merge(NULL) && !title_holds_merge(NULL),
           "no text is blank text", NULL);
    expect_repeated("something ", 65000, "Do not merge", TONE_HOLD, "a hold ends a long remark");
    expect_repeated(" ", 300000, "rename x", TONE_REQUEST, "what is not read in full is not plain");
    arena_empty();
    return 0;
}
