/* Keeps what an inspection found, for the probe that follows it. */
#include "policy/rules.h"

/* A log is fetched once, so its reading moves to the newer finding. */
static void refresh_ci(Turn *turn, CiEvidence *kept, CiEvidence fresh, Text key) {
    EACH (finding, fresh.findings)
        EACH (old, kept->findings)
            if (old->log_read && !finding->log_read && old->subject == finding->subject &&
                old->id == finding->id && same(old->job, finding->job)) {
                finding->says_nothing = false;
                finding->concern = old->concern;
                finding->words = old->words;
                finding->log_read = true;
                finding->cause = old->cause;
                finding->signature = old->signature;
                finding->gist = old->gist;
                finding->command = old->command;
                finding->specific = old->specific;
            }
    fresh.key = key;
    fresh.since = same(kept->key, key) ? kept->since : turn->now;
    fresh.at = turn->now;
    *kept = fresh;
}

static void refresh_people(Turn *turn, Evidence *kept, const Evidence *fresh) {
    EACH (login, turn->finished.logins) {
        Person *person = NULL;

        EACH (known, kept->people)
            if (same(known->login, *login))
                person = known;
        if (person == NULL)
            person = APPEND(kept->people);
        *person = (Person){*login, false, turn->now};
        EACH (found, fresh->people)
            if (same(found->login, *login))
                person->can_write = found->can_write;
    }
}

void take_evidence(Turn *turn) {
    const Order *asked = &turn->finished;
    const Evidence *fresh = &turn->event->evidence;
    Evidence *kept = &turn->state->evidence;

    if (!blank(fresh->config_error)) {
        move(turn, "invalid_config", REASON_ERROR, fresh->config_error);
        return;
    }
    if (asked->needs & NEED_CONFIG) {
        turn->state->configured = true;
        kept->config_head = asked->base;
    }
    if (asked->needs & NEED_CI)
        refresh_ci(turn, &kept->ci, fresh->ci, asked->ci_key);
    if (asked->needs & NEED_BASE_CI)
        refresh_ci(turn, &kept->base_ci, fresh->base_ci, asked->base_key);
    if (asked->needs & NEED_PEOPLE)
        refresh_people(turn, kept, fresh);
    if (asked->needs & NEED_CHANGED_FILES) {
        kept->files_head = asked->head;
        kept->changed_workflows = fresh->changed_workflows;
    }
    if (asked->needs & NEED_PUSHES) {
        kept->pushes_head = asked->head;
        kept->pushes = fresh->pushes;
    }
    if (asked->needs & NEED_UNDONE) {
        kept->undone_head = asked->head;
        kept->undone = fresh->undone;
    }
    if (asked->needs & NEED_RULES) {
        kept->rules_at = turn->now;
        kept->base_rules = fresh->base_rules;
        kept->head_rules = fresh->head_rules;
        kept->merge_rules = fresh->merge_rules;
    }
    if (asked->needs & NEED_SURVEY) {
        kept->survey = fresh->survey;
        kept->survey.key = survey_key(turn->state);
        kept->survey.at = turn->now;
    }
    if (asked->needs & NEED_LANDING)
        kept->landing = (Landing){turn->state->base_branch, turn->now, fresh->landing.required};
    if (asked->needs & NEEDS_WITH_STACK) {
        bool was_native = kept->stack.was_native || fresh->stack.is_native;

        kept->stack = fresh->stack;
        kept->stack.was_native = was_native;
        kept->stack.is_known = true;
    }
    if ((asked->needs & NEED_LINEAGE) && fresh->holds_base)
        turn->state->on_head.merged_base = asked->base;
    else if (asked->needs & NEED_LINEAGE)
        turn->state->on_head.lacked_base = asked->base;
    kept->has_history |= (asked->needs & NEED_HISTORY) != 0;
    look_again(turn, "inspected", NULL);
}
