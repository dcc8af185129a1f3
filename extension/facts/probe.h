/* Turns a probe's result, which is GitHub's GraphQL reply, into facts. */
#ifndef SHIP_FACTS_PROBE_H
#define SHIP_FACTS_PROBE_H

#include "facts/json.h"
#include "policy/facts.h"

Facts read_probe(Json result, bool has_pr);
/* The first GraphQL error that leaves out something that ship needs, if any. */
Json probe_error(Json result);

/* probe_checks.c and probe_reviews.c */
void read_checks(Json commit, Facts *facts);
void read_reviews(Json pr, int approvals_needed, Facts *facts);

/* A connection's nodes. One that is cut short or has holes leaves a gap in the facts. */
Json whole_list(Json connection, const char *what, Facts *facts);

Remark read_remark(Json comment);
/* False if the comment is not ship's. *answered is the remark that it answers, or 0. */
bool is_ships_comment(Json comment, int64 *answered);
Text reply_marker(int64 answered);

#endif
