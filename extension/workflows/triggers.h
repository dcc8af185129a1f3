/* Reads a workflow's "on". */
#ifndef SHIP_WORKFLOWS_TRIGGERS_H
#define SHIP_WORKFLOWS_TRIGGERS_H

#include "workflows/node.h"
#include "workflows/workflow.h"

/* The event is pull_request or pull_request_target. */
Likelihood starts_on_pull_request(const Node *on, Text event, const Change *change);
Likelihood starts_on_push(const Node *on, const Change *change);

#endif
