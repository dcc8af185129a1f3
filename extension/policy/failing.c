/* Red checks: launch an agent only for a fault in the code. */
#include "policy/proof.h"
#include "policy/rules.h"
#include "policy/triage.h"

#define VERDICT "failing_checks"

static const Red *most_pressing(const Triage *sorted) {
    const Red *first = NULL;

    EACH (red, sorted->reds)
        if (red->remedy != REMEDY_NONE && (first == NULL || red->remedy < first->remedy))
            first = red;
    return first;
}

/* Whether a later attempt of the check passed, and nothing of that name is red or running. */
static bool recovered(const Facts *facts, Text name, int64_t after) {
    bool passed = false;

    EACH (check, facts->checks) {
        if (!same(check->name, name))
            continue;
        if (check->colour == COLOUR_RED || check->colour == COLOUR_PENDING)
            return false;
        passed |= check->colour == COLOUR_GREEN && (after == 0 || check->id > after);
    }
    return passed;
}

static void learn_flakes(Turn *turn) {
    OnHead *on_head = &turn->state->on_head;
    Failures still_failed = {0};

    EACH (failure, on_head->failed) {
        if (!recovered(turn->facts, failure->check, failure->job)) {
            *APPEND(still_failed) = *failure;
            continue;
        }
        teach(turn, MEMORY_FLAKE, failure, false);
        teach(turn, MEMORY_OUTSIDE, failure, true);
    }
    on_head->failed = still_failed;
}

static void forget_recovered(Turn *turn) {
    History *history = &turn->state->history;
    History kept = {0};

    EACH (silence, history->silences) {
        if (recovered(turn->facts, silence->check, 0))
            teach(turn, MEMORY_OUTSIDE, &(Failure){silence->check, silence->signature, 0, false},
                  true);
        else if (turn->now < silence->until)
            *APPEND(kept.silences) = *silence;
    }
    EACH (name, history->unproven)
        if (!recovered(turn->facts, *name, 0))
            *APPEND(kept.unproven) = *name;
    history->silences = kept.silences;
    history->unproven = kept.unproven;
}

static void remember_failure(OnHead *on_head, const Red *red) {
    Failure failure = red_failure(red);

    if (red->finding.judgement != JUDGED_FAILED || red->finding.cause == LOG_CAUSE_CONFIG)
        return;
    EACH (known, on_head->failed)
        if (same(known->check, failure.check) && same(known->signature, failure.signature))
            return;
    *APPEND(on_head->failed) = failure;
}

static void take_stock(Turn *turn, const Triage *sorted) {
    const Red *first = most_pressing(sorted);
    bool spared = first == NULL || first->remedy != REMEDY_AGENT;

    EACH (red, sorted->reds) {
        const Finding *finding = &red->finding;

        remember_failure(&turn->state->on_head, red);
        if (red->remedy == REMEDY_NONE) {
            note(turn, red->detail);
            texts_add(&turn->state->on_head.left_out, finding->name);
        }
        if (finding->judgement == JUDGED_GHOST)
            count_saving(turn, red->saving, textf("%lld", (long long)finding->run));
        else if (spared && red->saving != NULL)
            count_saving(turn, red->saving,
                         finding->run == 0
                             ? textf("%s %s", turn->facts->head, finding->name)
                             : textf("%lld %d", (long long)finding->run, finding->attempt));
    }
}

static Failures failures_for_agent(const Triage *sorted, bool on_request) {
    Failures failures = {0};

    EACH (red, sorted->reds)
        if (red->remedy == REMEDY_AGENT || (on_request && red->remedy != REMEDY_NONE))
            *APPEND(failures) = red_failure(red);
    return failures;
}

/* A fix is proven only by the check that failed, so that one must pass on a later head. */
static void expect_again(Turn *turn, Failures failures) {
    EACH (failure, failures)
        EACH (check, turn->facts->checks)
            if (same(check->name, failure->check))
                texts_add(&turn->state->history.unproven, failure->check);
}

static bool follow_instruction(Turn *turn, const Triage *sorted) {
    Order order = {.task = TASK_INSTRUCTION, .failures = failures_for_agent(sorted, true)};

    gather_feedback(turn, &order);
    order.bots_only = false;
    expect_again(turn, failures_for_agent(sorted, false));
    return launch(turn, "instruction", order, "An agent is following the instruction.");
}

/* The failure may have been repaired on the base, which a merge shows for less than an agent. */
static bool retest_on_base(Turn *turn, Failures failures) {
    const State *state = turn->state;
    const Facts *facts = turn->facts;
    bool due = !state->retested_on_base;

    EACH (failure, failures)
        due |= texts_have(state->on_head.broken_on_base, failure->signature);
    if (!due || same(state->on_head.merged_base, facts->base) ||
        same(state->on_head.conflicting_base, facts->base))
        return false;
    if (rules_are_stale(turn))
        return inspect(turn, VERDICT, (Order){.needs = NEED_RULES});
    return may_merge_base(turn) &&
           merge_base(
               turn, VERDICT, MERGE_TO_RETEST,
               textf("Merging %s, in case the failure is repaired there.", facts->base_branch));
}

static bool send_agent(Turn *turn, const Triage *sorted) {
    State *state = turn->state;
    Order order = {.task = TASK_FIX, .failures = failures_for_agent(sorted, false)};
    Texts checks = {0};

    if (retest_on_base(turn, order.failures))
        return true;
    EACH (failure, order.failures)
        texts_add(&checks, failure->check);
    expect_again(turn, order.failures);
    launch(turn, VERDICT, order, textf("An agent is fixing %s.", texts_listed(checks)));
    if (state->order.kind != ACTION_AGENT)
        return true;
    EACH (failure, order.failures) {
        bool looked = false;

        EACH (memory, turn->facts->memories)
            looked |= memory->kind == MEMORY_LOOKED && same(memory->signature, failure->signature);
        if (failure->specific && !looked) {
            teach(turn, MEMORY_LOOKING, failure, false);
            state->looking = true;
        }
    }
    return true;
}

static void note_ignored(Turn *turn, const Triage *sorted) {
    Texts ignored = {0};
    Texts counted = {0};

    EACH (check, turn->facts->checks)
        if ((check->colour == COLOUR_RED || check->colour == COLOUR_PENDING) &&
            check_is_ignored(turn, check))
            texts_add(&ignored, check->name);
    EACH (run, turn->facts->runs)
        if (run->colour == COLOUR_RED && texts_match(turn->limits->ignored_checks, run->name))
            texts_add(&ignored, run->name);
    EACH (red, sorted->reds)
        *APPEND(counted) = red->finding.name;
    EACH (name, ignored)
        if (!texts_have(counted, *name))
            note(turn,
                 textf("Left out the optional check %s, which is ignored by setting.", *name));
}

bool mend_failures(Turn *turn) {
    State *state = turn->state;
    Triage sorted = triage(turn);
    const Red *first = most_pressing(&sorted);

    state->stage = STAGE_CI;
    if (sorted.needs.needs != 0) {
        /* An agent may follow, and these would each cost it another look. */
        sorted.needs.logins = unknown_voices(turn);
        sorted.needs.needs |= (rules_are_stale(turn) ? NEED_RULES : 0) |
                              (sorted.needs.logins.count > 0 ? NEED_PEOPLE : 0);
        return inspect(turn, VERDICT, sorted.needs);
    }
    state->on_head.notes = state->on_head.left_out = (Texts){0};
    note_ignored(turn, &sorted);
    learn_flakes(turn);
    forget_recovered(turn);
    take_stock(turn, &sorted);
    if (instructed(state, ROLE_BUILDER))
        return follow_instruction(turn, &sorted);
    if (first != NULL && first->remedy == REMEDY_AGENT)
        return send_agent(turn, &sorted);
    if (first != NULL && first->remedy == REMEDY_RERUN)
        return act(turn, VERDICT,
                   (Order){.kind = ACTION_RERUN,
                           .run = first->finding.run,
                           .attempt = first->finding.attempt},
                   first->detail);
    return false;
}

/* Comes after review feedback, which need not wait for a runner or for the base. */
bool wait_on_failures(Turn *turn) {
    Triage sorted = triage(turn);
    const Red *first = most_pressing(&sorted);
    Wait wait = {VERDICT, REASON_WAITING, AWAIT_CHECKS, sorted.look_again};

    if (first == NULL)
        return false;
    EACH (red, sorted.reds)
        wait.awaits |= red->awaits;
    if (first->remedy != REMEDY_PERSON)
        return wait_while_running(turn, wait, first->detail,
                                  textf("CI is not finishing. %s", first->detail));
    wait.reason = first->reason;
    return wait_for(turn, wait, first->detail);
}
