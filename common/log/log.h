/* Reads a CI job's log: what failed, why, and the few lines that show it. Takes any bytes. */
#ifndef SHIP_LOG_LOG_H
#define SHIP_LOG_LOG_H

#include <stdbool.h>
#include <stddef.h>

#define LOG_EXCERPT_MAX 8192
#define LOG_SIGNATURE_MAX 16

typedef enum LogCause {
    LOG_CAUSE_CODE,
    LOG_CAUSE_INFRA,
    LOG_CAUSE_CONFIG
} LogCause;

/* As ship_read_log spells them; ends with NULL. */
extern const char *const log_cause_names[];

typedef struct LogReading {
    LogCause cause;
    /* False when the log names no test or error, only something like "exit code 1". */
    bool specific;
    char signature[LOG_SIGNATURE_MAX + 1];
    /* Valid UTF-8 without control characters, newlines and tabs apart. */
    char excerpt[LOG_EXCERPT_MAX + 1];
} LogReading;

/* False only when out of memory. */
bool log_read(const char *log, size_t length, LogReading *reading);

/* Cuts a log of any size, in bounded memory, to a part that log_read reads the same way. */
typedef struct LogCutter LogCutter;

LogCutter *log_cutter_new(void);
void log_cutter_feed(LogCutter *cutter, const char *bytes, size_t length);
/* Frees the cutter. The caller frees the part, which is at most 1 MiB. */
char *log_cutter_finish(LogCutter *cutter, size_t *length);

#endif
