/* The policy's parts. A rule that returns true has decided the turn. */
#ifndef SHIP_POLICY_RULES_H
#define SHIP_POLICY_RULES_H

#include "policy/turn.h"

/* verdict.c */
void decide_from_facts(Turn *turn);
bool end_if_over(Turn *turn);
bool stay_paused(Turn *turn);
bool read_config(Turn *turn);
bool wait_for_whole_reply(Turn *turn);
bool refuse(Turn *turn);
bool resolve_conflicts(Turn *turn);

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

/* bearings.c */
bool take_bearings(Turn *turn);

/* voices.c */
bool is_by_author(const Turn *turn, const Remark *remark);
Texts unknown_voices(const Turn *turn);
/* These inspect, and so decide the turn, if someone's access is not known. */
bool look_up_voices(Turn *turn);
bool look_up_everyone(Turn *turn, Text verdict);
/* Stands for the remarks that launch no agent, but that one should have read before a merge. */
int64_t context_mark(const Turn *turn);

/* feedback.c */
Conversation *conversation_in(const State *state, Text thread);
bool is_feedback(const Turn *turn, const Remark *remark);
Remarks unanswered_in(const Turn *turn, const Thread *thread);
/* Adds the threads to answer. Returns how many are capped. */
int gather_feedback(Turn *turn, Order *order);
bool answer_feedback(Turn *turn);
bool wait_on_capped_feedback(Turn *turn);
int unread_threads(const Turn *turn);
void record_answers(State *state);

/* review_bots.c */
bool wait_for_review_bots(Turn *turn);
Texts failed_review_bots(const Turn *turn);

/* pending.c */
bool wait_for_checks(Turn *turn);
bool wait_while_running(Turn *turn, Wait wait, Text detail, Text stalled);
Text survey_key(const State *state);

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
Text missing_review(const Facts *facts);
bool declare_ready(Turn *turn);

/* consent.c: each is NULL if there is none. */
Text hold_on_merge(const Turn *turn);
/* One that review and QA cannot lift. */
Text objection_to_merge(const Turn *turn);
Text doubt_about_merge(const Turn *turn);

/* merging.c */
bool may_auto_merge(const Turn *turn);
int allowed_methods(const Turn *turn);
bool wait_for_parent(Turn *turn);
bool finish(Turn *turn);

/* merge_queue.c */
void follow_merge_queue(Turn *turn);
bool wait_in_queue(Turn *turn);
bool respect_persons_queue(Turn *turn);
void leave_queue_on_doubt(Turn *turn);
void leave_queue_on_halt(Turn *turn);

#endif
