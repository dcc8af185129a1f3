/* A step failed. Is that this pull request's doing? What nothing else explains goes to the agent.
 */
#include "policy/proof.h"
#include "policy/sorter.h"

static bool remembered(const Facts *facts, MemoryKind kind, const Finding *finding) {
    EACH (memory, facts->memories)
        if (memory->kind == kind && same(memory->signature, finding->signature) &&
            (kind != MEMORY_OUTSIDE || same(memory->check, finding->name)))
            return true;
    return false;
}

/* CI can take a moment to publish a finished job's log. Without it, nothing is recognised. */
static bool lacks_log(const Finding *finding) {
    return (finding->subject == SUBJECT_JOB || !blank(finding->job)) &&
           finding->judgement == JUDGED_FAILED && !finding->log_read && !finding->relays &&
           finding->cause == LOG_CAUSE_CODE;
}

static void blame_base(Turn *turn, Red *red) {
    const Finding *finding = &red->finding;
    Text base = turn->facts->base_branch;

    texts_add(&turn->state->on_head.broken_on_base, finding->signature);
    red->awaits = AWAIT_BASE;
    /*
     * A job stops at its first failure, which can hide this pull request's own. So it is left out
     * only where the repository has named other checks as the proof. A bare "exit code 1" on both
     * sides does not show that they are the same failure.
     */
    if (!red->required && finding->specific && required_checks_suffice(turn) &&
        !texts_have(turn->state->history.unproven, finding->name))
        prescribe(red, REMEDY_NONE, "base_broken",
                  textf("Left out the optional check %s, which fails the same way on %s.",
                        finding->name, base));
    else
        ask_person(red, REASON_BASE_BROKEN, "base_broken",
                   textf("%s fails the same way on the base branch %s.%s", finding->name, base,
                         link_to_repair(turn->facts, finding->signature)));
}

/* What the base's newest commit says about one failure. */
typedef struct OnBase {
    bool fails_alike, job_is_going, workflow_passed, workflow_is_going;
} OnBase;

static OnBase find_on_base(const CiEvidence *base, const Finding *failure) {
    OnBase found = {0};

    EACH (finding, base->findings) {
        bool pending = finding->judgement == JUDGED_PENDING;

        found.fails_alike |=
            finding->judgement == JUDGED_FAILED && same(finding->signature, failure->signature);
        if (finding->subject != SUBJECT_RUN) {
            found.job_is_going |= (pending || lacks_log(finding) || finding->source_is_down) &&
                                  same(finding->name, failure->name);
        } else if (!blank(failure->workflow) && same(finding->workflow, failure->workflow)) {
            found.workflow_passed |= finding->judgement == JUDGED_PASSED;
            found.workflow_is_going |= pending;
        }
    }
    return found;
}

/* A base that stays red for one check shows nothing when another recovers, so old evidence ages. */
static bool base_is_inspected(const Sorter *sorter) {
    const Turn *turn = sorter->turn;
    const CiEvidence *base = &turn->state->evidence.base_ci;

    return same(base->key, sorter->result.needs.base_key) &&
           turn->now < base->at + greatest(turn->limits->stall_after, base->at - base->since);
}

/* A base that was broken stays so until it is seen to be repaired. */
static bool await_repair(Sorter *sorter, Red *red, OnBase on_base) {
    const Turn *turn = sorter->turn;
    const Facts *facts = turn->facts;

    if (!on_base.job_is_going && !on_base.workflow_is_going &&
        (on_base.workflow_passed || facts->base_colour != COLOUR_PENDING))
        return false;
    if (facts->base_has_checks)
        keep_watching(sorter, &turn->state->evidence.base_ci, NEED_BASE_CI, turn->now);
    red->awaits = AWAIT_BASE;
    ask_person(red, REASON_BASE_BROKEN, "base_broken",
               textf("%s failed the same way on the base branch %s, whose newest commit has yet "
                     "to pass it.",
                     red->finding.name, facts->base_branch));
    return true;
}

static bool sort_against_base(Sorter *sorter, Red *red) {
    Turn *turn = sorter->turn;
    const Facts *facts = turn->facts;
    const Evidence *evidence = &turn->state->evidence;
    OnBase on_base = {0};

    if (mends_base(turn, red->finding.signature))
        return false;
    if (facts->base_has_checks && facts->base_colour != COLOUR_GREEN) {
        if (!base_is_inspected(sorter)) {
            sorter->result.needs.needs |= NEED_BASE_CI;
            return true;
        }
        on_base = find_on_base(&evidence->base_ci, &red->finding);
    }
    if (on_base.fails_alike) {
        blame_base(turn, red);
        return true;
    }
    if (texts_have(turn->state->on_head.broken_on_base, red->finding.signature))
        return await_repair(sorter, red, on_base);
    if (!on_base.job_is_going ||
        !keep_watching(sorter, &evidence->base_ci, NEED_BASE_CI, evidence->ci.since))
        return false;
    red->awaits = AWAIT_BASE;
    prescribe(
        red, REMEDY_TIME, NULL,
        textf("Waiting to see whether %s fails on %s too.", red->finding.name, facts->base_branch));
    return true;
}

bool sort_by_silence(Sorter *sorter, Red *red) {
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

/* The gaps before the second and third re-run are half and twice ship.stall_after. */
static void wait_out_infra(Sorter *sorter, Red *red) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;
    Text why = "failed on the network, disk or runner";
    bool recurs = finding->attempt > ONE_RERUN;
    Millis gap = turn->limits->stall_after * (finding->attempt == INFRA_RERUNS ? 4 : 1) / 2;

    if (recurs && !red->required && sort_against_base(sorter, red) && red->remedy != REMEDY_PERSON)
        return;
    if (recurs && may_rerun(turn, finding, INFRA_RERUNS) &&
        wait_until(
            sorter, red, turn->state->evidence.ci.since + gap, "infra",
            textf("Waiting before the next re-run of %s, which again %s.", finding->name, why)))
        return;
    if (!try_rerun(sorter, red, INFRA_RERUNS, "infra", why))
        ask_person(red, REASON_CI_INFRA, "infra",
                   textf("%s %s, and ship has no re-run left for it.", finding->name, why));
}

void sort_failed(Sorter *sorter, Red *red) {
    const Turn *turn = sorter->turn;
    const Finding *finding = &red->finding;
    const CiEvidence *ci = &turn->state->evidence.ci;

    if (lacks_log(finding) &&
        watch_until(sorter, ci, NEED_CI, ci->since + turn->limits->check_grace)) {
        prescribe(red, REMEDY_TIME, NULL, textf("Waiting for the log of %s.", finding->name));
        return;
    }
    if (finding->cause == LOG_CAUSE_CONFIG) {
        if (red->required || !sort_against_base(sorter, red))
            ask_person(red, REASON_CI_CONFIG, "config",
                       textf("%s failed on a secret or a token's rights, which no change to "
                             "the code can mend.",
                             finding->name));
        return;
    }
    if (finding->cause == LOG_CAUSE_INFRA) {
        wait_out_infra(sorter, red);
        return;
    }
    if (finding->says_nothing) {
        refer_unreadable(sorter, red);
        return;
    }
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
    if (texts_have(turn->state->on_head.passes_here, finding->signature) &&
        try_rerun(sorter, red, ONE_RERUN, "flake", "passes in the sandbox"))
        return;
    if (!sort_by_silence(sorter, red) && finding->specific &&
        remembered(turn->facts, MEMORY_LOOKING, finding)) {
        red->awaits = AWAIT_PEER;
        look_again_by(sorter, next_look(turn, ci->since));
        prescribe(red, REMEDY_TIME, NULL,
                  textf("Waiting for the agent on another pull request, where %s fails the "
                        "same way.",
                        finding->name));
    }
}
