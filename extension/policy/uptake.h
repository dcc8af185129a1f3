/* Which pull requests the rules under `follow` in ship.yml take up. */
#ifndef SHIP_POLICY_UPTAKE_H
#define SHIP_POLICY_UPTAKE_H

#include "policy/evidence.h"

/* An empty list, or a flag that is not set, asks for nothing. */
typedef struct FollowRule {
    Texts authors, labels, bases;
    bool only_drafts, no_drafts, only_requested, no_requested;
} FollowRule;

typedef MANY(FollowRule) FollowRules;

typedef struct Label {
    Text name;
    Text added_by; /* blank if that is not known */
} Label;

/* An open pull request. Logins are as REST spells them, so a bot's ends in [bot]. */
typedef struct Candidate {
    Text author, base_branch;
    bool fork, draft;
    bool requested; /* someone has started ship on it */
    MANY(Label) labels;
    MANY(Person) people;
} Candidate;

typedef struct Uptake {
    bool fits;    /* some rule does, if the right people have write access */
    int rule;     /* the one that takes it up, counted from 1; 0 if none does */
    Texts logins; /* to look up before that is known */
} Uptake;

Uptake policy_take_up(FollowRules rules, const Candidate *candidate);

#endif
