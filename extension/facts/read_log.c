#include "postgres.h"

#include "miscadmin.h"

#include "facts/read_log.h"

/* A few milliseconds of the slowest log. */
#define PIECE_BYTES ((size_t)256 * 1024)

static void discard(void *cutter) {
    size_t length;

    if (cutter != NULL)
        free(log_cutter_finish(cutter, &length));
}

LogReading *read_log(const char *bytes, size_t length) {
    LogReading *reading = palloc(sizeof(LogReading));
    MemoryContextCallback *on_error = palloc(sizeof(MemoryContextCallback));
    LogCutter *cutter = log_cutter_new();

    *on_error = (MemoryContextCallback){.func = discard, .arg = cutter};
    MemoryContextRegisterResetCallback(CurrentMemoryContext, on_error);
    for (size_t at = 0; cutter != NULL && at < length; at += PIECE_BYTES) {
        CHECK_FOR_INTERRUPTS();
        log_cutter_feed(cutter, bytes + at, Min(PIECE_BYTES, length - at));
    }
    if (cutter == NULL || !log_cutter_read(cutter, reading))
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
    on_error->arg = NULL;
    discard(cutter);
    return reading;
}
