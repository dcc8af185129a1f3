/* The cutter's other face: the lines that it has kept, for the reader. */
#ifndef SHIP_LOG_TRANSCRIPT_H
#define SHIP_LOG_TRANSCRIPT_H

#include "log/log.h"
#include "log/steps.h"

/* Ends the input. The lines live until the cutter is finished. */
Lines log_cutter_lines(LogCutter *cutter);
const LogCommand *log_cutter_command(const LogCutter *cutter);

#endif
