/* The lines that a CI system prints around a job's commands. */
#ifndef SHIP_LOG_FRAMING_H
#define SHIP_LOG_FRAMING_H

#include "log/line.h"

#define TRAVIS_VERDICT "The command \""

/* Call once, before framing_read. */
void framing_prepare(void);
/* Sets the line's role. A fixed sentence loses the marks that its words gave it. */
void framing_read(Line *line);

/* If the line is Travis CI's word that a command failed, the quote that ends the command. */
const char *travis_failure(const char *at, const char *end);

#endif
