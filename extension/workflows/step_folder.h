/* A step's working-directory, which its log does not show. */
#ifndef SHIP_WORKFLOWS_STEP_FOLDER_H
#define SHIP_WORKFLOWS_STEP_FOLDER_H

#include "policy/values.h"

/*
 * Where the job `check_name` ran `script`. Blank for the root, or if the file has no such step.
 * NULL if there is no telling, as when an expression names it.
 */
Text step_folder(Text yaml, Text check_name, Text script);

#endif
