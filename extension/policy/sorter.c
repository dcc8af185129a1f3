/* The remedies that the triage can give. */
#include "policy/sorter.h"

void look_again_by(Sorter *sorter, Millis when) {
    sorter->result.look_again = sooner(sorter->result.look_again, when);
}

void prescribe(Red *red, Remedy remedy, Text saving, Text detail) {
    red->remedy = remedy;
    red->saving = saving;
    red->detail = detail;
}

void ask_person(Red *red, Reason reason, Text saving, Text detail) {
    red->reason = reason;
    prescribe(red, REMEDY_PERSON, saving, detail);
}

bool watch_until(Sorter *sorter, const CiEvidence *evidence, Need need, Millis limit) {
    const Turn *turn = sorter->turn;
    Millis again =
        evidence->at + greatest(turn->limits->retry_delay, evidence->at - evidence->since);

    if (turn->now >= limit)
        return false;
    if (turn->now >= again)
        sorter->result.needs.needs |= (int)need;
    look_again_by(sorter, least(again, limit));
    return true;
}

bool keep_watching(Sorter *sorter, const CiEvidence *evidence, Need need, Millis since) {
    return watch_until(sorter, evidence, need, since + sorter->turn->limits->stall_after);
}

bool workflow_is_going(const Facts *facts, int64_t run) {
    const Run *own = run_numbered(facts, run);

    EACH (each, facts->runs)
        if (own != NULL && each->colour == COLOUR_PENDING && same(each->name, own->name))
            return true;
    return false;
}

bool try_rerun(Sorter *sorter, Red *red, int attempts, Text saving, Text why) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;

    if (finding->run == 0 || finding->attempt > attempts)
        return false;
    EACH (rerun, turn->state->on_head.reruns) {
        Millis limit = rerun->at + turn->limits->stall_after;

        if (rerun->run != finding->run || rerun->attempt < finding->attempt)
            continue;
        if (rerun->refused || turn->now >= limit)
            return false;
        look_again_by(sorter, limit);
        prescribe(red, REMEDY_TIME, saving, textf("Waiting for the re-run of %s.", finding->name));
        return true;
    }
    /* GitHub re-runs only a run that has finished. */
    if (workflow_is_going(turn->facts, finding->run) ||
        (!finding->run_done &&
         keep_watching(sorter, &turn->state->evidence.ci, NEED_CI, turn->state->evidence.ci.since)))
        prescribe(red, REMEDY_TIME, saving,
                  textf("Waiting for the rest of the run before re-running %s, which %s.",
                        finding->name, why));
    else
        prescribe(red, REMEDY_RERUN, saving, textf("Re-running %s, which %s.", finding->name, why));
    return true;
}
