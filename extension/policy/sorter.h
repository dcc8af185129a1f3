/* What the parts of the triage share. */
#ifndef SHIP_POLICY_SORTER_H
#define SHIP_POLICY_SORTER_H

#include "policy/triage.h"

/* Attempts at which a run is still re-run. GitHub counts them, whoever starts them. */
#define ONE_RERUN 1
#define FLAKE_RERUNS 2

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
/* This run, or the same workflow for another event, which a re-run could cancel. */
bool workflow_is_going(const Facts *facts, int64_t run);
/* True if a re-run is the remedy, or is on its way. */
bool try_rerun(Sorter *sorter, Red *red, int attempts, Text saving, Text why);

/* reds.c */
Reds collect_reds(const Turn *turn);
const Run *run_numbered(const Facts *facts, int64_t id);

/* blame.c */
void sort_failed(Sorter *sorter, Red *red);
bool sort_by_silence(Sorter *sorter, Red *red);

#endif
