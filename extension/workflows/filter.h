/* GitHub's filter patterns, for branches and paths. */
#ifndef SHIP_WORKFLOWS_FILTER_H
#define SHIP_WORKFLOWS_FILTER_H

#include "policy/values.h"

typedef struct Filter Filter;

Filter *filter_of(Texts patterns);
/* The last pattern that fits decides, and one that starts with "!" excludes. */
bool filter_selects(Filter *filter, Text name);
/* Whether the filter has used up its share of work. Its answers then mean nothing. */
bool filter_gave_up(const Filter *filter);

#endif
