/* A command's output: whole if it is short, and else cut as a CI log is. */
#ifndef SHIP_AGENT_CAPTURE_H
#define SHIP_AGENT_CAPTURE_H

#include <glib.h>

#include "log/log.h"

typedef struct Capture {
    GString *start;
    LogCutter *cutter; /* NULL while all of it is in `start` */
} Capture;

Capture capture_start(void);
void capture_add(Capture *capture, const char *bytes, size_t length);

/* Frees the capture, and returns text that is fit to be stored. Free it with g_free. */
char *capture_finish(Capture *capture);

#endif
