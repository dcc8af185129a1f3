/* A rule needs someone with write access behind it, so that a stranger cannot set one off. */
#include "policy/uptake.h"

#include "text/span.h"

static bool is_writer(const Candidate *candidate, Text login, Uptake *uptake) {
    if (blank(login) || span_ends(span_of(login), "[bot]"))
        return false;
    EACH (person, candidate->people)
        if (same(person->login, login))
            return person->can_write;
    texts_add(&uptake->logins, login);
    return false;
}

/* People write a bot as name[bot], as app/name or by its name alone. */
static bool names(Text typed, Text login) {
    Span name = span_of(typed + (*typed == '@'));
    bool must_be_bot = span_take(&name, "app/") || span_take_end(&name, WORDS("[bot]"));
    Span account = span_of(blank(login) ? "" : login);
    bool is_bot = span_take_end(&account, WORDS("[bot]"));

    return (is_bot || !must_be_bot) && name.length == account.length && name.length > 0 &&
           span_find(account, name) == 0;
}

static bool means_writers(Text typed) {
    return span_is(span_of(typed), "writers");
}

static bool names_author(const FollowRule *rule, const Candidate *candidate) {
    EACH (typed, rule->authors)
        if (!means_writers(*typed) && names(*typed, candidate->author))
            return true;
    return false;
}

static bool is_wanted(const FollowRule *rule, const Label *label) {
    EACH (typed, rule->labels)
        if (span_is(span_of(label->name), *typed))
            return true;
    return false;
}

static bool fits(const FollowRule *rule, const Candidate *candidate) {
    bool has_author = rule->authors.count == 0 || names_author(rule, candidate);
    bool has_label = rule->labels.count == 0;

    EACH (typed, rule->authors)
        has_author |= means_writers(*typed);
    EACH (label, candidate->labels)
        has_label |= is_wanted(rule, label);
    return has_author && has_label &&
           (rule->bases.count == 0 || texts_match(rule->bases, candidate->base_branch)) &&
           !(candidate->draft ? rule->no_drafts : rule->only_drafts) &&
           !(candidate->requested ? rule->no_requested : rule->only_requested);
}

/* Triagers, templates and labelling bots can add a label too, and a stranger can steer those. */
static bool has_trusted_label(const FollowRule *rule, const Candidate *candidate, Uptake *uptake) {
    EACH (label, candidate->labels)
        if (is_wanted(rule, label) &&
            ((names_author(rule, candidate) && same(label->added_by, candidate->author)) ||
             is_writer(candidate, label->added_by, uptake)))
            return true;
    return false;
}

/* Anyone who can read a repository can open a pull request from one of its branches. */
static bool is_vouched_for(const FollowRule *rule, const Candidate *candidate, Uptake *uptake) {
    bool needs_writer = rule->authors.count > 0 ? !names_author(rule, candidate)
                                                : rule->labels.count == 0 && !rule->only_requested;

    return (!needs_writer || is_writer(candidate, candidate->author, uptake)) &&
           (rule->labels.count == 0 || has_trusted_label(rule, candidate, uptake));
}

Uptake policy_take_up(FollowRules rules, const Candidate *candidate) {
    Uptake uptake = {0};

    for (int i = 0; i < rules.count && !candidate->fork; i++) {
        if (!fits(&rules.items[i], candidate))
            continue;
        if (is_vouched_for(&rules.items[i], candidate, &uptake))
            return (Uptake){.fits = true, .rule = i + 1};
        uptake.fits = true;
    }
    return uptake;
}
