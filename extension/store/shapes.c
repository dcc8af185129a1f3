/* The stored form of each of the policy's structs. A field that is not listed here is forgotten. */
#include "postgres.h"

#include "policy/policy.h"
#include "store/shape.h"

#define MEMBER(name) (((OF *)NULL)->name)
#define FIELD(kind, name) .key = #name, .type = (kind), .offset = offsetof(OF, name)
#define PLAIN(kind, name)                                                                          \
    { FIELD(kind, name), .size = sizeof(MEMBER(name)) }
#define FLAG(name) PLAIN(FIELD_FLAG, name)
#define INT(name) PLAIN(FIELD_INT, name)
#define INT64(name) PLAIN(FIELD_INT64, name)
#define MONEY(name) PLAIN(FIELD_MONEY, name)
#define TEXT(name) PLAIN(FIELD_TEXT, name)
#define TEXTS(name) PLAIN(FIELD_TEXTS, name)
#define ENUM(name, spelt)                                                                          \
    { FIELD(FIELD_ENUM, name), .size = sizeof(MEMBER(name)), .names = (spelt) }
#define STRUCT(name, as)                                                                           \
    { FIELD(FIELD_STRUCT, name), .size = sizeof(MEMBER(name)), .shape = (as) }
#define ITEMS(name, as)                                                                            \
    { FIELD(FIELD_MANY, name), .size = sizeof(*MEMBER(name).items), .shape = (as) }
#define END                                                                                        \
    { 0 }

#define OF PushRules
static const Field push_rules_shape[] = {FLAG(signatures), FLAG(linear_history), END};
#undef OF

#define OF Check
static const Field check_shape[] = {
    TEXT(name), INT64(id), INT64(run), INT64(app), ENUM(colour, colour_names), END};
#undef OF

#define OF Run
static const Field run_shape[] = {TEXT(name), INT64(id), INT64(suite), ENUM(colour, colour_names),
                                  END};
#undef OF

#define OF Requirement
static const Field requirement_shape[] = {TEXT(name), INT64(app), END};
#undef OF

#define OF Remark
static const Field remark_shape[] = {INT64(id), TEXT(author), FLAG(by_bot), END};
#undef OF

#define OF Thread
static const Field thread_shape[] = {TEXT(id), FLAG(is_review), ITEMS(unanswered, remark_shape),
                                     END};
#undef OF

#define OF Memory
static const Field memory_shape[] = {ENUM(kind, memory_names), TEXT(signature), TEXT(check), END};
#undef OF

#define OF Facts
static const Field facts_shape[] = {TEXT(gap),
                                    TEXT(head),
                                    TEXT(branch),
                                    TEXT(base),
                                    TEXT(base_branch),
                                    TEXT(default_branch),
                                    TEXT(default_head),
                                    TEXT(ticket_digest),
                                    TEXT(red_digest),
                                    ENUM(openness, openness_names),
                                    ENUM(merge_state, merge_state_names),
                                    ENUM(base_colour, colour_names),
                                    ENUM(deployment, colour_names),
                                    FLAG(ticket_closed),
                                    FLAG(fork),
                                    FLAG(draft),
                                    FLAG(has_queue),
                                    FLAG(in_queue),
                                    FLAG(replaced_red),
                                    FLAG(base_has_checks),
                                    FLAG(approval_missing),
                                    FLAG(needs_code_owner),
                                    FLAG(needs_resolved_threads),
                                    FLAG(can_squash),
                                    FLAG(runner_signs),
                                    FLAG(deployed),
                                    INT64(pushed_at),
                                    INT64(undrafted_at),
                                    INT(run_count),
                                    ITEMS(checks, check_shape),
                                    ITEMS(runs, run_shape),
                                    ITEMS(required, requirement_shape),
                                    ITEMS(memories, memory_shape),
                                    ITEMS(threads, thread_shape),
                                    TEXTS(objectors),
                                    TEXTS(stale_reviewers),
                                    TEXTS(head_reviewers),
                                    STRUCT(base_rules, push_rules_shape),
                                    STRUCT(head_rules, push_rules_shape),
                                    END};
#undef OF

#define OF Finding
static const Field finding_shape[] = {ENUM(subject, subject_names),
                                      ENUM(judgement, judgement_names),
                                      ENUM(cause, log_cause_names),
                                      TEXT(name),
                                      TEXT(workflow),
                                      TEXT(signature),
                                      INT64(id),
                                      INT64(run),
                                      INT(attempt),
                                      FLAG(run_done),
                                      FLAG(relays),
                                      FLAG(log_read),
                                      FLAG(specific),
                                      END};
#undef OF

#define OF CiEvidence
static const Field ci_shape[] = {TEXT(key), INT64(since), INT64(at), ITEMS(findings, finding_shape),
                                 END};
#undef OF

#define OF Person
static const Field person_shape[] = {TEXT(login), FLAG(can_write), INT64(at), END};
#undef OF

#define OF Push
static const Field push_shape[] = {TEXT(before),      TEXT(after), TEXT(actor), FLAG(by_bot),
                                   FLAG(clean_merge), INT64(at),   END};
#undef OF

#define OF Evidence
static const Field evidence_shape[] = {TEXT(config_error),
                                       TEXT(config_head),
                                       TEXT(files_head),
                                       TEXT(pushes_head),
                                       TEXT(signs_head),
                                       STRUCT(ci, ci_shape),
                                       STRUCT(base_ci, ci_shape),
                                       STRUCT(base_rules, push_rules_shape),
                                       STRUCT(head_rules, push_rules_shape),
                                       TEXTS(changed_workflows),
                                       ITEMS(people, person_shape),
                                       ITEMS(pushes, push_shape),
                                       INT64(rules_at),
                                       FLAG(signs_of_ci),
                                       END};
#undef OF

#define OF Failure
static const Field failure_shape[] = {TEXT(check), TEXT(signature), INT64(job), FLAG(specific),
                                      END};
#undef OF

#define OF Answer
static const Field answer_shape[] = {TEXT(thread), INT64(through),  FLAG(is_review),
                                     FLAG(fixed),  FLAG(overtaken), END};
#undef OF

#define OF Order
static const Field order_shape[] = {TEXT(head),
                                    TEXT(ci_key),
                                    TEXT(base_key),
                                    TEXT(base),
                                    INT(needs),
                                    INT(instructions),
                                    INT(instructions_known),
                                    INT(attempt),
                                    INT(run_count),
                                    TEXTS(logins),
                                    ENUM(task, task_names),
                                    ENUM(purpose, purpose_names),
                                    MONEY(budget),
                                    ITEMS(failures, failure_shape),
                                    ITEMS(answers, answer_shape),
                                    FLAG(bots_only),
                                    INT64(run),
                                    END};
#undef OF

#define OF Pending
static const Field pending_shape[] = {TEXT(commit), ENUM(task, task_names),
                                      ENUM(purpose, purpose_names), INT(instructions), END};
#undef OF

#define OF Attempts
static const Field attempts_shape[] = {TEXT(signature), TEXT(check), INT(count), INT64(at), END};
#undef OF

#define OF Silence
static const Field silence_shape[] = {TEXT(check),   TEXT(signature), TEXT(explanation),
                                      FLAG(outside), INT64(until),    END};
#undef OF

#define OF Rerun
static const Field rerun_shape[] = {INT64(run), INT64(at), INT(attempt), FLAG(refused), END};
#undef OF

#define OF Conversation
static const Field conversation_shape[] = {TEXT(thread), INT64(answered), INT(replies), END};
#undef OF

#define OF Streak
static const Field streak_shape[] = {TEXT(failure), INT(count), END};
#undef OF

#define OF History
static const Field history_shape[] = {ITEMS(ledger, attempts_shape),
                                      ITEMS(silences, silence_shape),
                                      TEXTS(unproven),
                                      FLAG(had_jobs),
                                      STRUCT(ci, streak_shape),
                                      STRUCT(review, streak_shape),
                                      STRUCT(qa, streak_shape),
                                      INT(retries),
                                      INT(agent_failures),
                                      INT(bot_rounds),
                                      INT(refusals),
                                      TEXT(agent_failure),
                                      TEXT(refusal),
                                      END};
#undef OF

#define OF OnHead
static const Field on_head_shape[] = {INT64(since),
                                      INT64(undrafted_at),
                                      INT64(dispatched_at),
                                      INT64(dispatch_tried_at),
                                      INT64(merge_sent_at),
                                      INT64(waiting_since),
                                      INT(check_count),
                                      FLAG(draft),
                                      INT(runs_as_draft),
                                      ITEMS(failed, failure_shape),
                                      ITEMS(reruns, rerun_shape),
                                      TEXTS(broken_on_base),
                                      TEXTS(conflicts),
                                      TEXTS(notes),
                                      TEXT(merged_base),
                                      TEXT(conflicting_base),
                                      TEXT(waiting_on),
                                      FLAG(review_asked),
                                      FLAG(reviewed),
                                      FLAG(qa_passed),
                                      FLAG(queued),
                                      ENUM(rejected_by, role_names),
                                      END};
#undef OF

#define OF Mission
static const Field mission_shape[] = {FLAG(planned),
                                      FLAG(built),
                                      TEXT(ticket_digest),
                                      INT(unreleased),
                                      ENUM(released, role_names),
                                      END};
#undef OF

#define OF State
const Field state_shape[] = {ENUM(reason, reason_codes),
                             ENUM(stage, stage_names),
                             ENUM(instructed_role, role_names),
                             ENUM(held_role, role_names),
                             ENUM(faltering, action_names),
                             TEXT(detail),
                             TEXT(head),
                             TEXT(branch),
                             TEXT(base_branch),
                             TEXT(prior_head),
                             STRUCT(order, order_shape),
                             STRUCT(on_head, on_head_shape),
                             STRUCT(evidence, evidence_shape),
                             STRUCT(pending, pending_shape),
                             STRUCT(history, history_shape),
                             STRUCT(mission, mission_shape),
                             ITEMS(unsent, answer_shape),
                             ITEMS(conversations, conversation_shape),
                             FLAG(configured),
                             INT64(adopts_until),
                             FLAG(restarted),
                             FLAG(had_checks),
                             FLAG(was_undrafted),
                             FLAG(retested_on_base),
                             FLAG(looking),
                             FLAG(granted),
                             INT(prior_check_count),
                             INT(rounds),
                             INT(rounds_forgiven),
                             INT(updates_in_a_row),
                             INT(review_requests),
                             INT(instructions_given),
                             INT(instructions_done),
                             INT(setbacks),
                             INT(errors),
                             INT(losses),
                             INT(second_looks),
                             MONEY(last_cost),
                             INT64(held_at),
                             TEXTS(refused_hosts),
                             END};
#undef OF

#define OF State
const Field standing_shape[] = {ENUM(status, status_names),
                                ENUM(order.kind, action_names),
                                INT64(deadline),
                                MONEY(spent),
                                INT(pr),
                                FLAG(is_mission),
                                END};
#undef OF

#define OF Usage
static const Field usage_shape[] = {FLAG(priced), FLAG(counted), MONEY(cost), INT64(tokens), END};
#undef OF

#define OF AgentRun
static const Field agent_run_shape[] = {ENUM(ending, ending_names),
                                        ENUM(opinion, opinion_names),
                                        TEXT(message),
                                        TEXT(summary),
                                        TEXT(findings_digest),
                                        TEXT(commit),
                                        TEXT(weakening),
                                        INT64(retry_after),
                                        STRUCT(usage, usage_shape),
                                        FLAG(outside_pr),
                                        TEXTS(fixed_threads),
                                        TEXTS(unresolved),
                                        TEXTS(refused_hosts),
                                        END};
#undef OF

#define OF Done
static const Field done_shape[] = {TEXT(commit), TEXTS(conflicts), FLAG(pushed), FLAG(merged),
                                   FLAG(queued), INT(pr),          END};
#undef OF

#define OF Fault
static const Field fault_shape[] = {ENUM(kind, fault_names),
                                    ENUM(gate_reason, reason_codes),
                                    INT64(wait),
                                    FLAG(wait_is_guess),
                                    TEXT(detail),
                                    END};
#undef OF

#define OF Event
const Field event_shape[] = {ENUM(kind, event_names),
                             TEXT(actor),
                             INT64(issued_at),
                             FLAG(overtaken),
                             STRUCT(facts, facts_shape),
                             STRUCT(evidence, evidence_shape),
                             STRUCT(run, agent_run_shape),
                             STRUCT(done, done_shape),
                             STRUCT(fault, fault_shape),
                             END};
#undef OF

#define OF Limits
const Field limits_shape[] = {INT(max_ship_iterations),
                              INT(fix_attempts_per_signature_cap),
                              INT(max_retries),
                              INT(ci_oscillation),
                              INT(review_oscillation),
                              INT(qa_oscillation),
                              INT(checkpoints),
                              MONEY(max_spend_usd),
                              MONEY(unpriced_run_usd),
                              MONEY(usd_per_million_tokens),
                              FLAG(caps_retries),
                              FLAG(auto_merge),
                              FLAG(dispatches_preview),
                              TEXT(preview),
                              TEXTS(ignored_checks),
                              TEXTS(review_bots),
                              TEXTS(forbidden_target_branches),
                              INT64(check_grace),
                              INT64(stall_after),
                              INT64(retry_delay),
                              INT64(review_bot_wait),
                              INT64(no_change_memory),
                              END};
#undef OF
