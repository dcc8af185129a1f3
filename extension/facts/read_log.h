/* The log reader, as the server needs it. */
#ifndef SHIP_FACTS_READ_LOG_H
#define SHIP_FACTS_READ_LOG_H

#include "log/log.h"

/* Answers a cancel while it reads, and raises an error when out of memory. */
LogReading *read_log(const char *bytes, size_t length);

#endif
