#include "policy/judgement.h"

#include <stddef.h>

const char *const judgement_names[] = {"pending",      "passed",  "failed",     "untested",
                                       "timed_out",    "billing", "superseded", "needs_approval",
                                       "bad_workflow", "ghost",   NULL};
