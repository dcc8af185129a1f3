/* What the parts of the triage share. */
#ifndef SHIP_POLICY_SORTER_H
#define SHIP_POLICY_SORTER_H

#include "policy/triage.h"

/* Attempts at which a run is still re-run. Its source counts them, whoever starts them. */
#define ONE_RERUN 1
#define FLAKE_RERUNS 2
#define INFRA_RERUNS 3

typedef struct Sorter {
    Turn *turn;
    Triage result;
} Sorter;

/* sorter.c */
void prescribe(Red *red, Remedy remedy, Text saving, Text detail);
void ask_person(Red *red, Reason reason, Text saving, Text detail);
void look_again_by(Sorter *sorter, Millis when);
/* For a change that no probe shows: inspect again at doubling gaps. False from `limit` on. */
bool watch_until(Sorter *sorter, const CiEvidence *evidence, Need need, Millis limit);
/* The same, until it has stalled. */
bool keep_watching(Sorter *sorter, const CiEvidence *evidence, Need need, Millis since);
/* The head's CI, without end, and at gaps that stop growing. */
void watch_closely(Sorter *sorter);
/* False once the time has come. */
bool wait_until(Sorter *sorter, Red *red, Millis when, Text saving, Text detail);

/* reruns.c */
/* This run, or the same workflow for another event, which a re-run could cancel. */
bool workflow_is_going(const Facts *facts, int64_t run);
bool may_rerun(const Turn *turn, const Finding *finding, int attempts);
/* Why it cannot be re-run however many attempts are left; NULL if nothing says so. */
Text rerun_refusal(const Turn *turn, const Finding *finding);
/* True if a re-run is the remedy, or is on its way. */
bool try_rerun(Sorter *sorter, Red *red, int attempts, Text saving, Text why);

/* referral.c */
bool refer_by_concern(Red *red);
void refer_unreadable(Sorter *sorter, Red *red);
/* Adds the link, and advice that works where a re-run does not. */
void complete_referral(const Turn *turn, Red *red);

/* reds.c */
Reds collect_reds(const Turn *turn);
const Run *run_numbered(const Facts *facts, int64_t id);

/* repair.c */
/* Whether this pull request is the repair of that failure, and so cannot wait for one. */
bool mends_base(const Turn *turn, Text signature);
/* A sentence, after a space; empty if the failure has no repair. */
Text link_to_repair(const Facts *facts, Text signature);

/* blame.c */
void sort_failed(Sorter *sorter, Red *red);
bool sort_by_silence(Sorter *sorter, Red *red);

#endif
