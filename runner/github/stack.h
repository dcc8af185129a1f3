#ifndef SHIP_GITHUB_STACK_H
#define SHIP_GITHUB_STACK_H

#include "action.h"

/* The part `stack` of an inspection. */
json_t *inspect_stack(Action *action, const json_t *argument);

#endif
