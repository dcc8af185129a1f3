#include "policy/rules.h"

#define LOOKS_BEFORE_ACTING 2

static void take_event(Turn *turn) {
    switch (turn->event->kind) {
    case EVENT_FACTS:
        decide_from_facts(turn);
        break;
    case EVENT_EVIDENCE:
        take_evidence(turn);
        break;
    case EVENT_AGENT_RUN:
        take_agent_run(turn);
        break;
    case EVENT_DONE:
        take_result(turn);
        break;
    case EVENT_FAULT:
        if (!take_barred_merge(turn))
            take_fault(turn);
        break;
    case EVENT_LOST:
    case EVENT_INTERRUPTED:
        take_loss(turn);
        break;
    case EVENT_DEADLINE:
        break;
    case EVENT_START:
        take_start(turn);
        break;
    case EVENT_STOP:
        take_stop(turn);
        break;
    case EVENT_RESUME:
        take_resume(turn);
        break;
    case EVENT_ABORT:
        take_abort(turn);
        break;
    case EVENT_INSTRUCT:
        take_instruction(turn);
        break;
    case EVENT_OVERRIDE:
        take_override(turn);
    }
}

static void end_if_overdue(Turn *turn) {
    State *state = turn->state;

    if (!status_is_live(state->status) || turn->now < state->deadline ||
        turn->event->kind == EVENT_INTERRUPTED)
        return;
    state->follow.ended_paused = state->status == STATUS_PAUSED;
    move(turn, "deadline", REASON_DEADLINE,
         textf("The deadline passed%s. %s",
               state->status == STATUS_PAUSED ? " while the session was paused" : "",
               blank(state->detail) ? "" : state->detail));
}

/* Whatever stopped this session's agent, the sessions that waited for it go on. */
static void release_peers(Turn *turn, bool was_looking) {
    State *state = turn->state;

    if (!was_looking || turn->decision.verdict == NULL)
        return;
    if (state->order.kind == ACTION_AGENT && state->order.task == TASK_FIX)
        return;
    state->looking = false;
    EACH (failure, turn->finished.failures) {
        teach(turn, MEMORY_LOOKING, failure, true);
        if (turn->event->kind == EVENT_AGENT_RUN && turn->event->run.ending == ENDED_DONE)
            teach(turn, MEMORY_LOOKED, failure, false);
    }
}

/* A wait that a probe chose shows that whatever was failing is no longer being tried. */
static void forget_setbacks(Turn *turn) {
    State *state = turn->state;
    EventKind kind = turn->event->kind;
    bool probed = kind == EVENT_FACTS && blank(turn->facts->gap);
    bool succeeded = probed || kind == EVENT_EVIDENCE || kind == EVENT_DONE;

    if ((succeeded && state->faltering == turn->finished.kind) ||
        (probed && state->order.kind == ACTION_PROBE))
        state->setbacks = state->errors = state->losses = 0;
}

Decision policy_step(State *state, const Event *event, const Limits *limits, Millis now) {
    Turn turn = {.state = state,
                 .event = event,
                 .facts = &event->facts,
                 .limits = limits,
                 .now = now,
                 .finished = state->order};
    bool was_looking = state->looking;

    /* These facts may be out of date already. The bound keeps a noisy PR from starving. */
    if (event->kind == EVENT_FACTS && event->overtaken && state->status == STATUS_ACTIVE &&
        state->second_looks < LOOKS_BEFORE_ACTING) {
        state->second_looks++;
        look_again(&turn, "overtaken", NULL);
    } else {
        if (event->kind == EVENT_FACTS)
            state->second_looks = 0;
        take_event(&turn);
        forget_setbacks(&turn);
    }
    end_if_overdue(&turn);
    leave_queue_on_halt(&turn);
    release_peers(&turn, was_looking);
    return turn.decision;
}
