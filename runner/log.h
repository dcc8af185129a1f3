/* The runner's log: logfmt lines on standard error, without secrets. SHIP_LOG sets the level. */
#ifndef SHIP_LOG_H
#define SHIP_LOG_H

#include "action.h"

typedef enum LogLevel {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARN,
    LOG_LEVEL_ERROR
} LogLevel;

/* Takes the level from SHIP_LOG, or else the one given. False if SHIP_LOG names no level. */
bool log_setup(LogLevel otherwise);

/* The action, which may be NULL, adds its session, repository and kind to the line. */
void log_line(LogLevel level, const Action *action, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define log_debug(...) log_line(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warn(...) log_line(LOG_LEVEL_WARN, __VA_ARGS__)
#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)

#endif
