/* Red checks that no change to the code can clear, and what to tell the person who can. */
#include "policy/sorter.h"

static Text quoting(const Finding *finding) {
    return blank(finding->words) ? "" : textf(" It says: \"%s\"", finding->words);
}

static Text cure_for(Concern concern) {
    switch (concern) {
    case CONCERN_AGREEMENT:
        return "needs each author to sign the contributor agreement";
    case CONCERN_ACCOUNT:
        return "needs a person to authorise it, or to settle its account or quota";
    case CONCERN_SIGN_OFF:
        return "needs a Signed-off-by line in each commit, which `git rebase --signoff` adds";
    case CONCERN_TITLE:
        return "needs the pull request's title changed";
    case CONCERN_COMMITS:
        return "needs commit messages reworded";
    case CONCERN_LABELS:
        return "needs the pull request's labels changed";
    case CONCERN_DESCRIPTION:
        return "needs the pull request's description changed";
    case CONCERN_CODE:
        break;
    }
    return NULL;
}

/* A title check can lose its network or its token like any other job, and then the title is fine.
 */
bool refer_by_concern(Red *red) {
    const Finding *finding = &red->finding;
    bool outside = finding->concern == CONCERN_AGREEMENT || finding->concern == CONCERN_ACCOUNT;
    bool has_log = finding->subject == SUBJECT_JOB || finding->log_read;

    if (finding->concern == CONCERN_CODE || (has_log && finding->cause != LOG_CAUSE_CODE) ||
        (finding->judgement != JUDGED_FAILED && finding->judgement != JUDGED_NEEDS_APPROVAL))
        return false;
    ask_person(red, outside ? REASON_CI_PERSON : REASON_PR_CHECK, "not_code",
               textf("%s %s.%s", finding->name, cure_for(finding->concern), quoting(finding)));
    return true;
}

void refer_unreadable(Sorter *sorter, Red *red) {
    const Finding *finding = &red->finding;

    /* A token may be set or mended, and GitHub will not say so. */
    if (!blank(finding->hindrance) || !blank(finding->job))
        watch_closely(sorter);
    ask_person(red, REASON_CI_UNREADABLE, "unreadable",
               textf("%s is red, and shows nothing that an agent could work from.%s%s",
                     finding->name,
                     blank(finding->hindrance) ? "" : textf(" %s.", finding->hindrance),
                     quoting(finding)));
}

static bool is_cured_by_rerun(Reason reason) {
    return reason == REASON_CI_UNTESTED || reason == REASON_CI_INFRA ||
           reason == REASON_CI_TIMED_OUT;
}

void complete_referral(const Turn *turn, Red *red) {
    const Finding *finding = &red->finding;
    Text refusal = rerun_refusal(turn, finding);

    if (red->remedy != REMEDY_PERSON)
        return;
    if (refusal != NULL && is_cured_by_rerun(red->reason))
        red->reason = REASON_RERUN_REFUSED;
    if (refusal != NULL && red->reason != REASON_BASE_BROKEN)
        red->detail = textf("%s %s", red->detail, refusal);
    /* The pull request's own page leads to a job of Actions. */
    if (!blank(finding->link) &&
        (finding->subject != SUBJECT_JOB || finding->concern != CONCERN_CODE))
        red->detail = textf("%s See %s", red->detail, finding->link);
}
