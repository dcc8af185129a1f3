/* Re-runs: when one is the remedy, and what became of those that ship asked for. */
#include "policy/sorter.h"

bool workflow_is_going(const Facts *facts, int64_t run) {
    const Run *own = run_numbered(facts, run);

    EACH (each, facts->runs)
        if (own != NULL && each->colour == COLOUR_PENDING && same(each->name, own->name))
            return true;
    return false;
}

static Rerun *rerun_of(const State *state, int64_t run, int attempt) {
    Rerun *last = NULL;

    EACH (rerun, state->on_head.reruns)
        if (rerun->run == run && rerun->attempt >= attempt)
            last = rerun;
    return last;
}

Text rerun_refusal(const Turn *turn, const Finding *finding) {
    const Rerun *asked = rerun_of(turn->state, finding->run, finding->attempt);

    if (finding->expires_at != 0 && turn->now >= finding->expires_at)
        return "Its run is too old to be run again.";
    if (asked == NULL || !asked->refused)
        return NULL;
    return textf("Its re-run was refused (%s).",
                 blank(asked->said) ? "no reason given" : asked->said);
}

bool may_rerun(const Turn *turn, const Finding *finding, int attempts) {
    const Rerun *asked = rerun_of(turn->state, finding->run, finding->attempt);

    return finding->run != 0 && finding->attempt <= attempts &&
           rerun_refusal(turn, finding) == NULL &&
           (asked == NULL || asked->setbacks > 0 ||
            turn->now < asked->at + turn->limits->stall_after);
}

bool try_rerun(Sorter *sorter, Red *red, int attempts, Text saving, Text why) {
    const Turn *turn = sorter->turn;
    const Limits *limits = turn->limits;
    const Finding *finding = &red->finding;
    const Rerun *asked = rerun_of(turn->state, finding->run, finding->attempt);
    bool is_going = workflow_is_going(turn->facts, finding->run);

    if (!may_rerun(turn, finding, attempts))
        return false;
    if (asked != NULL && asked->setbacks == 0)
        return wait_until(sorter, red, asked->at + limits->stall_after, saving,
                          textf("Waiting for the re-run of %s.", finding->name));
    if (asked != NULL &&
        wait_until(sorter, red,
                   asked->at + doubled(limits->retry_delay, asked->setbacks, limits->stall_after),
                   saving, textf("Waiting to re-run %s: %s.", finding->name, asked->said)))
        return true;
    /* Only a run that has finished is re-run. No probe shows when another system's has. */
    if (!is_going && !finding->run_done)
        watch_closely(sorter);
    if (is_going || !finding->run_done)
        prescribe(red, REMEDY_TIME, saving,
                  textf("Waiting for the rest of the run before re-running %s, which %s.",
                        finding->name, why));
    else
        prescribe(red, REMEDY_RERUN, saving, textf("Re-running %s, which %s.", finding->name, why));
    return true;
}

static Rerun *record(Turn *turn) {
    const Order *order = &turn->finished;
    Rerun *rerun = rerun_of(turn->state, order->run, order->attempt);

    if (rerun == NULL)
        rerun = APPEND(turn->state->on_head.reruns);
    rerun->run = order->run;
    rerun->attempt = order->attempt;
    rerun->at = turn->now;
    return rerun;
}

void record_rerun(Turn *turn, Text refusal) {
    Rerun *rerun = record(turn);

    rerun->refused = refusal != NULL;
    rerun->said = refusal;
    rerun->setbacks = 0;
}

bool postpone_rerun(Turn *turn, Text detail) {
    Rerun *rerun = record(turn);

    rerun->said = detail;
    rerun->setbacks++;
    return look_again(turn, "outage", detail);
}

/* Where no record shows whether it was done, it counts as done, so that it is never done twice. */
void allow_for_lost_rerun(Turn *turn) {
    EACH (finding, turn->state->evidence.ci.findings)
        if (turn->finished.kind == ACTION_RERUN && finding->run == turn->finished.run &&
            finding->reruns_blindly)
            record_rerun(turn, NULL);
}
