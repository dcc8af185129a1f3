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

static void look_at(Sorter *sorter, Need need, Millis when) {
    if (sorter->turn->now >= when)
        sorter->result.needs.needs |= (int)need;
    look_again_by(sorter, when);
}

bool watch_until(Sorter *sorter, const CiEvidence *evidence, Need need, Millis limit) {
    const Turn *turn = sorter->turn;
    Millis again =
        evidence->at + greatest(turn->limits->retry_delay, evidence->at - evidence->since);

    if (turn->now >= limit)
        return false;
    look_at(sorter, need, least(again, limit));
    return true;
}

bool keep_watching(Sorter *sorter, const CiEvidence *evidence, Need need, Millis since) {
    return watch_until(sorter, evidence, need, since + sorter->turn->limits->stall_after);
}

void watch_closely(Sorter *sorter) {
    const Turn *turn = sorter->turn;
    const CiEvidence *ci = &turn->state->evidence.ci;

    look_at(sorter, NEED_CI,
            ci->at + greatest(turn->limits->retry_delay,
                              least(ci->at - ci->since, turn->limits->stall_after / 2)));
}

bool wait_until(Sorter *sorter, Red *red, Millis when, Text saving, Text detail) {
    if (sorter->turn->now >= when)
        return false;
    look_again_by(sorter, when);
    prescribe(red, REMEDY_TIME, saving, detail);
    return true;
}
