/* Which code performs each kind of action. */
#ifndef SHIP_PERFORMERS_H
#define SHIP_PERFORMERS_H

#include "loop/loop.h"

extern const ActionKind performers[];

#endif
