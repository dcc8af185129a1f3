/* The lines that CI systems other than GitHub Actions print around a job's commands. */
#ifndef SHIP_LOG_FRAMING_H
#define SHIP_LOG_FRAMING_H

#include "log/line.h"

#define TRAVIS_VERDICT "The command \""

/* If the line is Travis CI's word that a command failed, the quote that ends the command. */
const char *travis_failure(const char *at, const char *end);

#endif
