#include "postgres.h"

#include "miscadmin.h"
#include "postmaster/interrupt.h"
#include "storage/latch.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "worker/process.h"

BackgroundWorker process_describe(const char *type, const char *function) {
    BackgroundWorker process = {
        .bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
        .bgw_start_time = BgWorkerStart_RecoveryFinished,
        .bgw_restart_time = BGW_NEVER_RESTART,
        .bgw_library_name = "ship",
    };

    strlcpy(process.bgw_name, type, sizeof process.bgw_name);
    strlcpy(process.bgw_type, type, sizeof process.bgw_type);
    strlcpy(process.bgw_function_name, function, sizeof process.bgw_function_name);
    return process;
}

void process_handle_signals(void) {
    pqsignal(SIGHUP, SignalHandlerForConfigReload);
    pqsignal(SIGTERM, die);
    BackgroundWorkerUnblockSignals();
}

/*
 * WaitLatch counts whole milliseconds, and Linux lets it overrun by up to 0.5%. So it is asked for
 * a little less, and the caller comes back for the rest, the last of which is a plain sleep.
 */
bool process_sleep(TimestampTz when) {
    int64 left_us = Min(when - GetCurrentTimestamp(), USECS_PER_HOUR);
    long latch_ms = (left_us - left_us / 128) / 1000;

    if (latch_ms > 0)
        (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, latch_ms,
                        PG_WAIT_EXTENSION);
    else if (left_us > 0)
        pg_usleep(left_us);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
    if (!ConfigReloadPending)
        return false;
    ConfigReloadPending = false;
    ProcessConfigFile(PGC_SIGHUP);
    return true;
}
