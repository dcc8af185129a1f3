/* What differs between the kinds of session. Other code asks for a trait, not for a kind. */
#ifndef SHIP_POLICY_KINDS_H
#define SHIP_POLICY_KINDS_H

#include "policy/state.h"

struct Turn;

/* True if it has decided the turn. */
typedef bool (*Rule)(struct Turn *);

typedef struct Kind {
    const Rule *rules;       /* the last one always decides */
    bool plans;              /* a planner runs first */
    bool opens_pull_request; /* so the pull request's author is not the author of its code */
    bool always_gated;       /* review, QA and the cap on retries apply without auto-merge too */
    bool stands_aside;       /* it is not the session of its pull request or ticket */
    bool mends_base;         /* a failure of the base is its own */
} Kind;

const Kind *kind_of(const State *state);

#endif
