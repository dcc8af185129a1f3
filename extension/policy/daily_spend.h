/* Whether an agent may start under the caps on a day's spend. */
#ifndef SHIP_POLICY_DAILY_SPEND_H
#define SHIP_POLICY_DAILY_SPEND_H

#include "policy/policy.h"

/* The last 24 hours of the installation, or of one repository. */
typedef struct Purse {
    Text setting; /* that names the cap */
    Money cap, spent;
    Money reserved; /* the budgets of the agents that are running */
} Purse;

typedef MANY(Purse) Purses;

typedef struct Allowance {
    Money budget;
    bool must_wait;
    Fault wait;
} Allowance;

/* For the agent that the state has ordered. */
Allowance policy_allowance(const State *state, const Limits *limits, Purses purses);

#endif
