/* The policy's parts. A rule that returns true has decided the turn. */
#ifndef SHIP_POLICY_RULES_H
#define SHIP_POLICY_RULES_H

#include "policy/turn.h"

/* verdict.c */
void decide_from_facts(Turn *turn);

/* commands.c */
void take_start(Turn *turn);
void take_stop(Turn *turn);
void take_resume(Turn *turn);
void take_abort(Turn *turn);
void take_instruction(Turn *turn);
void take_override(Turn *turn);

/* evidence.c */
void take_evidence(Turn *turn);

/* outcomes.c */
void take_result(Turn *turn);
/* False if the session cannot go on without the write. */
bool take_refusal(Turn *turn, Text detail);
/* The write may have happened, so the wait that must follow it begins. */
void allow_for_unseen_write(Turn *turn);
bool end_as_merged_by_ship(Turn *turn);

/* faults.c */
void take_fault(Turn *turn);
void take_loss(Turn *turn);

/* launch.c */
bool launch(Turn *turn, Text verdict, Order order, Text detail);
void spend(Turn *turn);
bool merge_base(Turn *turn, Text verdict, MergePurpose purpose, Text detail);
bool resolve_with_agent(Turn *turn);
bool may_merge_base(const Turn *turn);
bool rules_are_stale(const Turn *turn);
bool instructed(const State *state, Role role);
bool is_retry(const State *state, Task task);
Attempts *attempts_on(const State *state, Text signature);
Text failures_key(Failures failures);

/* agent_run.c */
void take_agent_run(Turn *turn);
void settle_builder_work(State *state, int instructions);

/* head.c */
bool follow_head(Turn *turn);
bool deliver_pending(Turn *turn);
void land_pending(Turn *turn);

/* failing.c */
bool mend_failures(Turn *turn);
bool wait_on_failures(Turn *turn);

/* feedback.c */
int gather_feedback(Turn *turn, Order *order);
bool answer_feedback(Turn *turn);
bool wait_on_capped_feedback(Turn *turn);
void record_answers(State *state);

/* pending.c */
bool wait_for_checks(Turn *turn);
bool wait_while_running(Turn *turn, Wait wait, Text detail, Text stalled);
/* An agent is given these failures, so their checks must report again. */
void expect_again(Turn *turn, Failures failures);
bool has_actions_job(const Facts *facts);
bool check_is_required(const Facts *facts, const Check *check);
bool check_is_ignored(const Turn *turn, const Check *check);

/* mission.c */
bool plan_and_build(Turn *turn);
bool pass_gates(Turn *turn);
void check_inheritance(Turn *turn);

/* readiness.c */
bool leave_draft(Turn *turn);
bool wait_for_mergeability(Turn *turn);
bool update_branch(Turn *turn);
bool wait_for_review(Turn *turn);
bool wait_while_blocked(Turn *turn);
bool finish(Turn *turn);

#endif
