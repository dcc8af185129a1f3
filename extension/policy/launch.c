/* The guards on a working round: caps, the repository's rules and the spend ceiling. */
#include "policy/rules.h"

#define SMALLEST_BUDGET (DOLLAR / 100)
#define GRANTS_PER_CEILING 4

bool instructed(const State *state, Role role) {
    return instruction_waits(state) && state->instructed_role == role;
}

Attempts *attempts_on(const State *state, Text signature) {
    EACH (attempts, state->history.ledger)
        if (same(attempts->signature, signature))
            return attempts;
    return NULL;
}

Text failures_key(Failures failures) {
    uint64_t sum = 0;

    /* A sum, so that the order of the checks does not matter. */
    EACH (failure, failures) {
        uint64_t hash = 0;

        for (Text c = failure->signature; !blank(c); c++)
            hash = hash * 131 + (unsigned char)*c;
        sum += hash;
    }
    return textf("%llx", (unsigned long long)sum);
}

bool rules_are_stale(const Turn *turn) {
    Millis at = turn->state->evidence.rules_at;

    return at == 0 || turn->now >= at + turn->limits->stall_after;
}

int builders_needs(const Turn *turn) {
    return (rules_are_stale(turn) ? NEED_RULES : 0) |
           (turn->state->evidence.has_history ? 0 : NEED_HISTORY);
}

bool signatures_are_required(const Turn *turn) {
    const Evidence *rulesets = &turn->state->evidence;

    return turn->facts->base_rules.signatures || turn->facts->head_rules.signatures ||
           rulesets->base_rules.signatures || rulesets->head_rules.signatures;
}

static Text rule_against_push(const Turn *turn, bool merging) {
    const Facts *facts = turn->facts;
    const Evidence *rulesets = &turn->state->evidence;
    bool linear_head = facts->head_rules.linear_history || rulesets->head_rules.linear_history;
    bool linear_base = facts->base_rules.linear_history || rulesets->base_rules.linear_history;

    if (signatures_are_required(turn) && !facts->runner_signs && !offers_changes(turn))
        return "the repository requires commit signatures, and the runner has no signing key";
    /* A squash leaves a merge commit behind, so the base's history stays linear. */
    if (merging &&
        (linear_head || (linear_base && !(allowed_methods(turn) & METHOD_BIT(METHOD_SQUASH)))))
        return "the repository requires linear history, and ship catches up by a merge commit";
    return NULL;
}

bool may_merge_base(const Turn *turn) {
    return !leaves_base_to_others(turn) && rule_against_push(turn, true) == NULL;
}

bool held_by_rule(Turn *turn, Text verdict, bool merging) {
    Text rule = NULL;

    if (rules_are_stale(turn))
        return inspect(turn, verdict, (Order){.needs = builders_needs(turn)});
    if (merging && wait_for_others_to_catch_up(turn, verdict))
        return true;
    rule = rule_against_push(turn, merging);
    return rule != NULL && wait_for(turn, (Wait){verdict, REASON_RULE_BLOCKS_PUSH, AWAIT_PUSH, 0},
                                    textf("The branch needs %s, but %s.",
                                          merging ? "its base merged in" : "a commit", rule));
}

/* These two count a follow's earlier sessions too. */
static int rounds_so_far(const State *state) {
    return state->follow.rounds + state->rounds;
}

static Money spent_so_far(const State *state) {
    return state->follow.spent + state->spent;
}

static bool has_rounds_left(const Turn *turn) {
    return rounds_so_far(turn->state) - turn->state->rounds_forgiven <
           turn->limits->max_ship_iterations;
}

bool out_of_rounds(Turn *turn, Text verdict) {
    return !has_rounds_left(turn) &&
           move(turn, verdict, REASON_ITERATION_CAP,
                textf("%d working rounds did not make it ready.", rounds_so_far(turn->state)));
}

bool merge_base(Turn *turn, Text verdict, MergePurpose purpose, Text detail) {
    Order order = {.kind = ACTION_MERGE_BASE,
                   .purpose = purpose,
                   .head = turn->state->round.commit,
                   .base = turn->facts->base};

    return (purpose != MERGE_TO_TRY && wait_for_rebase(turn, verdict)) ||
           out_of_rounds(turn, verdict) || held_by_rule(turn, verdict, true) ||
           act(turn, verdict, order, detail);
}

static bool oscillates(int in_a_row, int limit) {
    return limit > 0 && in_a_row >= greatest(limit, 2);
}

static Text repeated_failure(const Turn *turn, const Order *order) {
    const State *state = turn->state;
    const History *history = &state->history;
    const Limits *limits = turn->limits;
    Role critic = order->task == TASK_BUILD ? state->on_head.rejected_by : ROLE_NONE;

    if (critic == ROLE_REVIEWER && oscillates(history->review.count, limits->review_oscillation))
        return textf("The reviewer asked for the same changes %d times in a row.",
                     history->review.count);
    if (critic == ROLE_QA && oscillates(history->qa.count, limits->qa_oscillation))
        return textf("QA failed the same way %d times in a row.", history->qa.count);
    if (order->task == TASK_INSTRUCTION || order->failures.count == 0)
        return NULL;
    EACH (failure, order->failures) {
        const Attempts *attempts = attempts_on(state, failure->signature);

        if (attempts != NULL && attempts->count >= limits->fix_attempts_per_signature_cap)
            return textf("%s fails the same way (signature %s) after %d attempts.", failure->check,
                         failure->signature, attempts->count);
    }
    if (same(history->ci.failure, failures_key(order->failures)) &&
        oscillates(history->ci.count + 1, limits->ci_oscillation))
        return textf("CI failed the same way %d times in a row.", history->ci.count + 1);
    return NULL;
}

bool is_retry(const State *state, Task task) {
    return task == TASK_FIX || state->history.agent_failures > 0 ||
           (task == TASK_BUILD && state->on_head.rejected_by != ROLE_NONE);
}

static bool is_out_of_retries(const Turn *turn, Task task) {
    return is_retry(turn->state, task) && turn->limits->caps_retries &&
           turn->state->history.retries >= turn->limits->max_retries;
}

static bool gives_up(Turn *turn, Text verdict, const Order *order) {
    const State *state = turn->state;
    Text repeated = repeated_failure(turn, order);

    if (repeated != NULL)
        return move(turn, verdict, REASON_FLAKE_CAP, repeated);
    if (is_out_of_retries(turn, order->task))
        return move(turn, verdict, REASON_ITERATION_CAP,
                    textf("The work still fails after %d retries, which is the limit "
                          "retries.maxRetries.",
                          state->history.retries));
    return out_of_rounds(turn, verdict);
}

/* The last run's cost stands for the next one's. */
static Money expected_cost(const State *state) {
    return greatest(SMALLEST_BUDGET, state->last_cost);
}

bool is_in_doubt(const Turn *turn, const Order *work) {
    const State *state = turn->state;

    return !has_rounds_left(turn) || is_out_of_retries(turn, work->task) ||
           repeated_failure(turn, work) != NULL || state->history.agent_failures > 0 ||
           state->spent + expected_cost(state) > turn->limits->max_spend_usd;
}

static bool reserve_budget(Turn *turn, Text verdict, Order *order) {
    const State *state = turn->state;
    Money ceiling = turn->limits->max_spend_usd;
    Money spent = spent_so_far(state);
    Money needed = expected_cost(state);

    order->budget = ceiling - spent;
    if (order->budget >= needed)
        return true;
    order->budget = greatest(needed, ceiling / GRANTS_PER_CEILING);
    if (state->granted)
        return true;
    move(turn, verdict, REASON_SPEND_CEILING,
         textf("Holding at the spend ceiling: %s of %s is spent, and the %s's next run "
               "would need about %s.",
               dollars(spent), dollars(ceiling), role_names[task_role(order->task)],
               dollars(needed)));
    return false;
}

/* A grant is for one run's money, so a run that paid and was then cut short has used it. */
void spend(Turn *turn) {
    turn->state->spent += turn->decision.cost;
    turn->state->granted &= turn->decision.cost == 0;
}

/* The builder goes on from where its round has got to. */
void place_in_sandbox(const Turn *turn, Order *order) {
    const State *state = turn->state;
    bool continues = order->kind == ACTION_RUN || task_role(order->task) == ROLE_BUILDER;

    order->base = blank(state->round.base) ? turn->facts->base : state->round.base;
    order->head = blank(state->head) ? turn->facts->base : state->head;
    if (continues && !blank(state->round.commit))
        order->head = state->round.commit;
    order->needs_setup = !state->on_head.setup_is_broken;
}

bool launch(Turn *turn, Text verdict, Order order, Text detail) {
    State *state = turn->state;
    Role role = task_role(order.task);

    if (look_up_everyone(turn, verdict))
        return true;
    order.kind = ACTION_AGENT;
    place_in_sandbox(turn, &order);
    order.heard = context_mark(turn);
    order.instructions_known = state->instructions_given;
    if (instructed(state, role) && state->round.instructions < state->instructions_given)
        order.instructions = state->instructions_given;
    else if (gives_up(turn, verdict, &order))
        return true;
    if (role == ROLE_BUILDER) {
        if (held_by_rule(turn, verdict, order.merges))
            return true;
        order.commands = commands_after_agent(turn);
        order.runs_fixers = may_run_fixers(turn) && !state->round.shuns_fixers;
    }
    return !reserve_budget(turn, verdict, &order) || act(turn, verdict, order, detail);
}
