/* Checks that prove nothing about the tests: agreements, labels, reviews, scans and previews. */
#ifndef SHIP_WORKFLOWS_POLICE_H
#define SHIP_WORKFLOWS_POLICE_H

#include "policy/values.h"
#include "text/span.h"

/* Of a check run or a status. The App's slug may be blank. */
bool check_only_polices(Text name, Text app_slug);
/* Of an action's path, or a command. */
bool names_a_policing_tool(Span text);

#endif
