#include "comments/question.h"

#include "report.h"

/* clang-format off */
static const char *const questions[] = {
    "why does this fail?", "What does this PR do?", "what's the status", "why is this stuck", "is this safe",
    "does this handle CRLF?", "how does the cache work", "any idea why CI is red?", "This is thread-safe?",
    "explain this", "please explain the retry logic.", "Can you explain why the test fails?",
    "could you tell me what changed", "would you mind explaining this?", "can you see why it hangs?",
    "can you check whether it leaks?", "can you help me understand this?", "summarize the risks",
    "should we rename x?", "can we drop this?", "how would you fix this?", "why did you remove the check?",
    "why does it copy and delete the file?", "The build is red. Why?", "what does `a ? b : c` do in util.c?",
    "why does this fail?\r\n```\nfix: not found\n```", "is this true?\n> Use the new API.", "WHY?!",
};

static const char *const orders[] = {
    "can you fix the lint?", "could you rename x", "Would you mind adding a test?", "will you please revert that?",
    "do you mind bumping the version?", "fix the lint?", "rename it", "please add a test", "can u nuke the cache?",
    "why does this fail? Fix it.", "why is it red? Can you fix it?", "why is it red, and can you fix it?",
    "what is wrong and fix it", "if it is a flake, retry it, ok?", "explain the failure and add a test",
    "describe the flag in the README", "can you explain this in a comment?", "can you clarify the error message?",
    "when you are done, bump the version", "what a mess", "do the second option", "the second option",
    "use `a ? b : c` here", "see https://example.com/x?y=1", "why?\nUse a map.",
};
/* clang-format on */

int main(void) {
    EACH (words, questions)
        report(is_question(span_of(*words)), *words, "an order");
    EACH (words, orders)
        report(!is_question(span_of(*words)), *words, "a question");
    return 0;
}
