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

Work script_work(Span script);

#endif
