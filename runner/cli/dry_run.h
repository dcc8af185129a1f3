/* `ship run --dry-run`: performs the reads that ship_rehearse asks for, and prints its verdict. */
#ifndef SHIP_CLI_DRY_RUN_H
#define SHIP_CLI_DRY_RUN_H

#include <stdbool.h>

#include "input/ref.h"

/* Returns the exit code. */
int dry_run(const Ref *subject, bool ticket);

#endif
