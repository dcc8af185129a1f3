/* The vocabulary that tools share, and a search for all of it in one pass. */
#ifndef SHIP_LOG_PHRASES_H
#define SHIP_LOG_PHRASES_H

#include "log/line.h"

/* `list` is phrases in lower case, each ended by '|'. '\n' is a message's edge, '#' any digit. */
typedef struct Phrases {
    uint32_t marks;
    const char *list;
} Phrases;

/* Ends with a NULL list. */
extern const Phrases log_vocabulary[];

/* Call once, before phrases_find. */
void phrases_prepare(void);
/* Adds the marks of the phrases in the line's message, and sets its shape. */
void phrases_find(Line *line);

#endif
