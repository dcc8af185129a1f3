/* Labels and titles that ask not to merge. */
#include "comments/tone.h"

#include "comments/wording.h"

#define MAX_MARK_BYTES 1024

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): patterns are joined from parts. */
/* clang-format off */
#define NO_MERGE "dont|not|no|never |to|be |auto merge|merged|land|submit|automerge"
#define SIGNS "dnm|donotmerge|dontmerge|nomerge|🚧|:construction:|⛔|🛑"

static const char *const holding_labels[] = {
    NO_MERGE, SIGNS, "wip|hold|onhold|blocked|draft", "work in progress", "not ready", "merge block|blocker|freeze",
    "block|blocks|blocking merge|merging", "waiting|awaiting |on|for upstream|dependency|dependencies", NULL};

static const char *const other_labels[] = {
    "not|un|non blocked", "no|remove hold", "no merge conflict|conflicts|commit|commits", "legal hold", "draft #|js|spec", NULL};

/* A title is prose, so most words count only as a tag of their own. */
static const char *const holding_titles[] = {
    SIGNS, "^ wip", "wip $", "^ draft|hold|blocked $", "^ on hold $", "^ blocked by|on #", "^ work in progress $",
    "^ |please|pls |do " NO_MERGE " |this|me|it |pr |yet $", "^ |please|pls |do " NO_MERGE " |this|it until|before|till",
    "^ not ready |yet $", "^ not |ready for|to merge|merging|review", "do not merge |yet $", "dont merge |yet $",
    "dont|not merge ~ yet|until", "^ draft pr", NULL};

/* In "fix(draft): ..." the word is a scope. */
static const char *const other_titles[] = {
    "^ fix|feat|chore|docs|test|refactor|perf|style , draft|hold|blocked , ,", NULL};
/* clang-format on */
/* NOLINTEND(bugprone-suspicious-missing-comma) */

bool label_holds_merge(Text label) {
    Wording words = wording_of(span_clip(span_of(label), MAX_MARK_BYTES));
    return wording_has_except(&words, holding_labels, other_labels);
}

bool title_holds_merge(Text title) {
    Span text = span_clip(span_of(title), MAX_MARK_BYTES);
    Wording words = wording_of(text);
    bool shouts = !blank(title) && (strstr(title, "DO NOT MERGE") || strstr(title, "DON'T MERGE"));
    return shouts || wording_has_except(&words, holding_titles, other_titles);
}
