/* Each kind of session: its rules, in order, and what else sets it apart. */
#include "policy/rules.h"

/* clang-format off */

/* Before any work: whether the session may go on, and on which commit. */
#define OPENING_RULES \
    end_if_over, \
    stay_paused, \
    read_config, \
    wait_for_whole_reply, \
    refuse, \
    follow_head, \
    respect_persons_queue, \
    deliver_round, \
    heed_stack, \
    take_bearings

/* Takes an open pull request to its end. */
#define PULL_REQUEST_RULES \
    play_round, \
    wait_for_author, \
    wait_out_stale_conflict, \
    wait_for_parents_fix, \
    wait_on_reverted_fix, \
    wait_on_failures, \
    wait_on_capped_feedback, \
    wait_while_stranded, \
    wait_for_checks, \
    wait_for_parent, \
    update_branch, \
    pass_gates, \
    leave_draft, \
    wait_for_mergeability, \
    wait_for_review, \
    wait_for_graphite, \
    wait_while_blocked, \
    finish

/* clang-format on */

static const Rule pull_request_rules[] = {OPENING_RULES, PULL_REQUEST_RULES};
static const Rule mission_rules[] = {OPENING_RULES, plan_and_build, PULL_REQUEST_RULES};
static const Rule repair_rules[] = {drop_needless_repair, OPENING_RULES, mend_base,
                                    PULL_REQUEST_RULES};
static const Rule errand_rules[] = {stay_paused, read_config,           wait_for_whole_reply,
                                    give_answer, end_if_over,           refuse,
                                    follow_head, respect_persons_queue, merge_base_once};

static const Kind kinds[] = {
    [KIND_PULL_REQUEST] = {.rules = pull_request_rules},
    [KIND_MISSION] = {.rules = mission_rules,
                      .plans = true,
                      .opens_pull_request = true,
                      .always_gated = true},
    [KIND_ERRAND] = {.rules = errand_rules, .stands_aside = true},
    [KIND_REPAIR] = {.rules = repair_rules, .opens_pull_request = true, .mends_base = true},
};

const Kind *kind_of(const State *state) {
    return &kinds[state->kind];
}
