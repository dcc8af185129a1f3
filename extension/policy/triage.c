#include "policy/triage.h"

#include "policy/rules.h"

/* Attempts at which a run is still re-run. GitHub counts them, whoever starts them. */
#define ONE_RERUN 1
#define FLAKE_RERUNS 2

typedef struct Sorter {
    Turn *turn;
    Triage result;
} Sorter;

Failure red_failure(const Red *red) {
    const Finding *finding = &red->finding;

    return (Failure){finding->name, finding->signature,
                     finding->subject == SUBJECT_JOB ? finding->id : 0, finding->specific};
}

static void look_again_by(Sorter *sorter, Millis when) {
    Millis *soonest = &sorter->result.look_again;

    *soonest = *soonest == 0 ? when : least(*soonest, when);
}

static void prescribe(Red *red, Remedy remedy, Text saving, Text detail) {
    red->remedy = remedy;
    red->saving = saving;
    red->detail = detail;
}

static void ask_person(Red *red, Reason reason, Text saving, Text detail) {
    red->reason = reason;
    prescribe(red, REMEDY_PERSON, saving, detail);
}

/* For a change that no probe shows: inspect again at doubling gaps. False once it has stalled. */
static bool keep_watching(Sorter *sorter, const CiEvidence *evidence, Need need, Millis since) {
    const Turn *turn = sorter->turn;
    Millis limit = since + turn->limits->stall_after;
    Millis again =
        evidence->at + greatest(turn->limits->retry_delay, evidence->at - evidence->since);

    if (turn->now >= limit)
        return false;
    if (turn->now >= again)
        sorter->result.needs.needs |= (int)need;
    look_again_by(sorter, least(again, limit));
    return true;
}

static bool run_is_going(const Facts *facts, int64_t id) {
    EACH (run, facts->runs)
        if (id != 0 && run->id == id)
            return run->colour == COLOUR_PENDING;
    return false;
}

/* True if a re-run is the remedy, or is on its way. */
static bool try_rerun(Sorter *sorter, Red *red, int attempts, Text saving, Text why) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;

    if (finding->run == 0 || finding->attempt > attempts)
        return false;
    EACH (rerun, turn->state->on_head.reruns) {
        Millis limit = rerun->at + turn->limits->stall_after;

        if (rerun->run != finding->run || rerun->attempt < finding->attempt)
            continue;
        if (rerun->refused || turn->now >= limit)
            return false;
        look_again_by(sorter, limit);
        prescribe(red, REMEDY_TIME, saving, textf("Waiting for the re-run of %s.", finding->name));
        return true;
    }
    /* GitHub re-runs only a run that has finished. */
    if (run_is_going(turn->facts, finding->run) ||
        (!finding->run_done &&
         keep_watching(sorter, &turn->state->evidence.ci, NEED_CI, turn->state->evidence.ci.since)))
        prescribe(red, REMEDY_TIME, saving,
                  textf("Waiting for the rest of the run before re-running %s, which %s.",
                        finding->name, why));
    else
        prescribe(red, REMEDY_RERUN, saving, textf("Re-running %s, which %s.", finding->name, why));
    return true;
}

static void sort_untested(Sorter *sorter, Red *red) {
    if (!try_rerun(sorter, red, ONE_RERUN, "untested", "never tested the code"))
        ask_person(red, REASON_CI_UNTESTED, "untested",
                   textf("CI untested: %s got no runner, lost it or was cancelled. The "
                         "runner is the problem, not the code.",
                         red->finding.name));
}

static void sort_unsettled(Sorter *sorter, Red *red) {
    const Turn *turn = sorter->turn;
    const CiEvidence *ci = &turn->state->evidence.ci;
    bool superseded = red->finding.judgement == JUDGED_SUPERSEDED;

    if (run_is_going(turn->facts, red->finding.run) ||
        keep_watching(sorter, ci, NEED_CI, ci->since))
        prescribe(red, REMEDY_TIME, superseded ? "superseded" : NULL,
                  textf("Waiting for the run that replaces %s.", red->finding.name));
    else
        sort_untested(sorter, red);
}

static void sort_bad_workflow(Sorter *sorter, Red *red) {
    const State *state = sorter->turn->state;
    Text file = red->finding.workflow;

    if (!same(state->evidence.files_head, state->head))
        sorter->result.needs.needs |= NEED_CHANGED_FILES;
    else if (!texts_have(state->evidence.changed_workflows, file))
        ask_person(red, REASON_BAD_WORKFLOW, "bad_workflow",
                   textf("The workflow %s does not start, and this pull request did not "
                         "change it.",
                         blank(file) ? red->finding.name : file));
}

static bool remembered(const Facts *facts, MemoryKind kind, const Finding *finding) {
    EACH (memory, facts->memories)
        if (memory->kind == kind && same(memory->signature, finding->signature) &&
            (kind != MEMORY_OUTSIDE || same(memory->check, finding->name)))
            return true;
    return false;
}

static void blame_base(Turn *turn, Red *red) {
    const Finding *finding = &red->finding;
    Text base = turn->facts->base_branch;

    texts_add(&turn->state->on_head.broken_on_base, finding->signature);
    red->awaits = AWAIT_BASE;
    /* A bare "exit code 1" on both sides does not prove that they are the same failure. */
    if (!red->required && finding->specific)
        prescribe(red, REMEDY_NONE, "base_broken",
                  textf("Left out the optional check %s, which fails the same way on %s.",
                        finding->name, base));
    else
        ask_person(red, REASON_BASE_BROKEN, "base_broken",
                   textf("%s fails the same way on the base branch %s.", finding->name, base));
}

static bool sort_against_base(Sorter *sorter, Red *red) {
    Turn *turn = sorter->turn;
    const Facts *facts = turn->facts;
    const Evidence *evidence = &turn->state->evidence;
    bool was_broken = texts_have(turn->state->on_head.broken_on_base, red->finding.signature);
    bool undecided = was_broken && facts->base_colour == COLOUR_PENDING;

    if (facts->base_has_checks && facts->base_colour != COLOUR_GREEN) {
        if (!same(evidence->base_ci.key, sorter->result.needs.base_key)) {
            sorter->result.needs.needs |= NEED_BASE_CI;
            return true;
        }
        EACH (on_base, evidence->base_ci.findings) {
            if (on_base->judgement == JUDGED_FAILED &&
                same(on_base->signature, red->finding.signature)) {
                blame_base(turn, red);
                return true;
            }
            undecided |= on_base->judgement == JUDGED_PENDING && on_base->subject != SUBJECT_RUN &&
                         same(on_base->name, red->finding.name);
        }
    }
    if (!undecided)
        return false;
    /* A base that was broken gets all the time that it needs; any other, only a while. */
    if (was_broken)
        look_again_by(sorter, next_look(turn, evidence->base_ci.since));
    if (!(facts->base_has_checks && keep_watching(sorter, &evidence->base_ci, NEED_BASE_CI,
                                                  was_broken ? turn->now : evidence->ci.since)) &&
        !was_broken)
        return false;
    red->awaits = AWAIT_BASE;
    prescribe(
        red, REMEDY_TIME, NULL,
        textf("Waiting to see whether %s fails on %s too.", red->finding.name, facts->base_branch));
    return true;
}

static bool sort_by_silence(Sorter *sorter, Red *red) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;
    bool outside = finding->specific && remembered(turn->facts, MEMORY_OUTSIDE, finding);
    Text explanation =
        outside ? "on another pull request, it found the cause outside the code." : NULL;

    EACH (silence, turn->state->history.silences)
        if (turn->now < silence->until && same(silence->check, finding->name) &&
            same(silence->signature, finding->signature)) {
            look_again_by(sorter, silence->until);
            explanation = blank(silence->explanation) ? "it gave no reason." : silence->explanation;
            outside |= silence->outside;
        }
    if (explanation == NULL)
        return false;
    if (!(outside && try_rerun(sorter, red, ONE_RERUN, "no_change", "failed for an outside cause")))
        ask_person(red, REASON_NO_CHANGE, "no_change",
                   textf("%s is red, and an agent found no change needed: %s", finding->name,
                         explanation));
    return true;
}

static void sort_failed(Sorter *sorter, Red *red) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;

    if (finding->cause == LOG_CAUSE_CONFIG) {
        if (red->required || !sort_against_base(sorter, red))
            ask_person(red, REASON_CI_CONFIG, "config",
                       textf("%s failed on a secret or a token's rights, which no change to "
                             "the code can mend.",
                             finding->name));
        return;
    }
    if (finding->cause == LOG_CAUSE_INFRA &&
        try_rerun(sorter, red, ONE_RERUN, "infra", "failed on the network, disk or runner"))
        return;
    if (remembered(turn->facts, MEMORY_FLAKE, finding) &&
        try_rerun(sorter, red, FLAKE_RERUNS, "flake", "is a known flake"))
        return;
    if (sort_against_base(sorter, red))
        return;
    /* The base recovered without a new commit, so this head may pass as it is. */
    if (texts_have(turn->state->on_head.broken_on_base, finding->signature) &&
        same(turn->state->on_head.merged_base, turn->facts->base) &&
        try_rerun(sorter, red, FLAKE_RERUNS, "base_broken", "now passes on the base"))
        return;
    if (!sort_by_silence(sorter, red) && finding->specific &&
        remembered(turn->facts, MEMORY_LOOKING, finding)) {
        red->awaits = AWAIT_PEER;
        look_again_by(sorter, next_look(turn, turn->state->evidence.ci.since));
        prescribe(red, REMEDY_TIME, NULL,
                  textf("Waiting for the agent on another pull request, where %s fails the "
                        "same way.",
                        finding->name));
    }
}

static void sort_red(Sorter *sorter, Red *red) {
    Text name = red->finding.name;

    switch (red->finding.judgement) {
    case JUDGED_FAILED:
        sort_failed(sorter, red);
        break;
    case JUDGED_UNTESTED:
        sort_untested(sorter, red);
        break;
    case JUDGED_TIMED_OUT:
        if (!try_rerun(sorter, red, ONE_RERUN, "timed_out", "timed out"))
            ask_person(red, REASON_CI_TIMED_OUT, "timed_out",
                       textf("%s timed out, and ship has no re-run left for it.", name));
        break;
    case JUDGED_BILLING:
        ask_person(red, REASON_CI_BILLING, "billing",
                   textf("GitHub did not start %s, because of the account's billing.", name));
        break;
    case JUDGED_NEEDS_APPROVAL:
        ask_person(red, REASON_CI_APPROVAL, "needs_approval",
                   textf("%s waits for a person's approval.", name));
        break;
    case JUDGED_BAD_WORKFLOW:
        sort_bad_workflow(sorter, red);
        if (red->remedy == REMEDY_AGENT)
            sort_by_silence(sorter, red);
        break;
    case JUDGED_GHOST:
        prescribe(red, REMEDY_NONE, "ghost", NULL);
        break;
    default:
        sort_unsettled(sorter, red);
    }
}

static const Finding *finding_on_run(const CiEvidence *ci, int64_t run, int64_t suite) {
    EACH (finding, ci->findings)
        if (finding->subject == SUBJECT_RUN &&
            (run != 0 ? finding->run == run : suite != 0 && finding->id == suite))
            return finding;
    return NULL;
}

/* What cannot be read counts as failed, so that no gap in the evidence hides a failure. */
static Finding unexplained(Text name, int64_t run) {
    return (Finding){.subject = SUBJECT_CHECK,
                     .name = name,
                     .run = run,
                     .run_done = true,
                     .attempt = 1,
                     .judgement = JUDGED_FAILED,
                     .signature = textf("check:%s", name)};
}

static Finding explain_check(const Turn *turn, const Check *check) {
    const CiEvidence *ci = &turn->state->evidence.ci;
    const Finding *on_run = finding_on_run(ci, check->run, 0);
    Finding found = unexplained(check->name, check->run);
    bool listed = false;

    EACH (finding, ci->findings) {
        if (finding->subject == SUBJECT_JOB && finding->id == check->id)
            return *finding;
        if (check->id != 0
                ? finding->subject == SUBJECT_CHECK && finding->id == check->id
                : finding->subject == SUBJECT_STATUS && same(finding->name, check->name)) {
            found = *finding;
            listed = true;
        }
    }
    /* It is not among its run's jobs: a newer attempt has begun, or has already passed. */
    if (run_is_going(turn->facts, check->run) ||
        (on_run != NULL &&
         (on_run->judgement == JUDGED_PENDING || (!listed && on_run->judgement != JUDGED_FAILED))))
        found.judgement = JUDGED_PENDING;
    return found;
}

static bool run_has_red_check(const Facts *facts, const Run *run) {
    EACH (check, facts->checks)
        if (run->id != 0 && check->run == run->id && check->colour == COLOUR_RED)
            return true;
    return false;
}

/* The run started no job, or its red job hides behind a green one of the same name. */
static void collect_run(Sorter *sorter, const Run *run) {
    const CiEvidence *ci = &sorter->turn->state->evidence.ci;
    const Finding *on_run = finding_on_run(ci, run->id, run->suite);
    int before = sorter->result.reds.count;

    EACH (finding, ci->findings)
        if (finding->subject == SUBJECT_JOB && finding->run == run->id)
            *APPEND(sorter->result.reds) = (Red){.finding = *finding, .required = true};
    if (sorter->result.reds.count == before)
        *APPEND(sorter->result.reds) =
            (Red){.finding = on_run != NULL ? *on_run : unexplained(run->name, run->id),
                  .required = true};
}

static void collect_reds(Sorter *sorter) {
    const Turn *turn = sorter->turn;
    const Facts *facts = turn->facts;

    EACH (check, facts->checks)
        if (check->colour == COLOUR_RED && !check_is_ignored(turn, check))
            *APPEND(sorter->result.reds) = (Red){.finding = explain_check(turn, check),
                                                 .required = check_is_required(facts, check)};
    EACH (run, facts->runs)
        if (run->colour == COLOUR_RED && !run_has_red_check(facts, run) &&
            !texts_match(turn->limits->ignored_checks, run->name))
            collect_run(sorter, run);
}

/* A job that only relays another's fate shares its remedy, but is never excused with it. */
static void sort_relay(Sorter *sorter, Red *relay) {
    EACH (red, sorter->result.reds)
        if (!red->finding.relays && red->finding.run == relay->finding.run &&
            red->remedy != REMEDY_NONE) {
            prescribe(relay, REMEDY_NONE, NULL, NULL);
            return;
        }
    sort_red(sorter, relay);
}

Triage triage(Turn *turn) {
    const Facts *facts = turn->facts;
    Sorter sorter = {.turn = turn};
    Order *needs = &sorter.result.needs;

    collect_reds(&sorter);
    if (sorter.result.reds.count == 0)
        return sorter.result;
    needs->ci_key = textf("%s %s", facts->head, facts->red_digest);
    needs->base_key = textf("%s %d", facts->base, facts->base_colour);
    if (!same(turn->state->evidence.ci.key, needs->ci_key)) {
        needs->needs = NEED_CI;
        return sorter.result;
    }
    EACH (red, sorter.result.reds)
        if (!red->finding.relays)
            sort_red(&sorter, red);
    EACH (red, sorter.result.reds)
        if (red->finding.relays)
            sort_relay(&sorter, red);
    return sorter.result;
}
