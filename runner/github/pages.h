/* The parts of a probe that its first query could not hold. */
#ifndef SHIP_GITHUB_PAGES_H
#define SHIP_GITHUB_PAGES_H

#include "action.h"

/* Completes the lists in a probe's result. False if the action failed. */
bool read_later_pages(Action *action, json_t *result);

#endif
