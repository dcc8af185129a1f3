#include "comments/suggestion.h"

#include "arena.h"
#undef EACH
#include "report.h"

static const struct {
    Text body, wanted;
} comments[] = {
    {"```suggestion\nx\n```", "x\n"},
    {"\r\n```suggestion \r\n  x\r\n\r\ny\r\n```\r\n\r\n", "  x\r\n\r\ny\r\n"},
    {"```suggestion\n```", ""},
    {"````suggestion\n```js\nx\n```\n````", "```js\nx\n```\n"},
    {"```suggestion\n    ```\n   ```", "    ```\n"},
    {"Perhaps:\n```suggestion\nx\n```", NULL},
    {"```suggestion\nx\n```\nAnd in the other places too.", NULL},
    {"```suggestion\nx\n```\n```suggestion\ny\n```", NULL},
    {"```suggestion:-1+2\nx\n```", NULL},
    {"```suggestions\nx\n```", NULL},
    {"    ```suggestion\n    x\n```", NULL},
    {"> ```suggestion\n> x\n> ```", NULL},
    {"```suggestion\nx", NULL},
    {"```suggestion", NULL},
    {"", NULL},
};

int main(void) {
    EACH (comment, comments) {
        Text got = bare_suggestion(comment->body);

        report(comment->wanted == NULL ? got == NULL
                                       : got != NULL && strcmp(got, comment->wanted) == 0,
               comment->body, got);
    }
    arena_empty();
    return 0;
}
