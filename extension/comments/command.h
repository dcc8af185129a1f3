/* The commands that people give in comments and labels. */
#ifndef SHIP_COMMENTS_COMMAND_H
#define SHIP_COMMENTS_COMMAND_H

#include <stdint.h>

#include "text/span.h"

/* All zero if the text holds no command. */
typedef struct ChatCommand {
    const char *verb;    /* instruct, or a word such as ship or pause; NULL with a problem */
    char *instruction;   /* the caller frees it */
    const char *problem; /* why a recognisable command cannot be taken */
    int64_t deadline_ms; /* 0 if none */
    bool by_mention;     /* given with the trigger phrase, not as bot:VERB */
} ChatCommand;

ChatCommand command_in_comment(Span body, Span trigger);
ChatCommand command_in_label(Span label);
/* Whether this line would be a command, or a faulty one, outside any quote or code. */
bool line_holds_command(Span line, Span trigger);

/* A word joiner, which is invisible. A line that starts with it is never a command. */
#define COMMAND_ESCAPE "\xE2\x81\xA0"

#endif
