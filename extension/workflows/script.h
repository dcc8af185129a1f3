/* What a step's shell script does, judged by the commands that it runs. */
#ifndef SHIP_WORKFLOWS_SCRIPT_H
#define SHIP_WORKFLOWS_SCRIPT_H

#include "text/span.h"

typedef enum Work {
    WORK_NONE, /* it prints, installs, talks to GitHub or scans */
    WORK_UNKNOWN,
    WORK_BUILDS,
    WORK_TESTS
} Work;

/* Each command is counted off. What is left unread is unknown work. */
Work script_work(Span script, int *commands_left);

#endif
