/* Reads the rules under `follow` in ship.yml, and holds a pull request against them. */
#include "postgres.h"

#include "api/call.h"
#include "facts/inspection.h"
#include "policy/uptake.h"
#include "store/document.h"

static Texts texts_in(Json list) {
    Texts texts = {0};

    JSON_EACH (item, list)
        texts_add(&texts, json_text(item, ""));
    return texts;
}

static bool is_false(Json rule, Text key) {
    return !json_absent(json_get(rule, key)) && !json_flag(rule, key);
}

static FollowRules read_rules(Json listed) {
    FollowRules rules = {0};

    JSON_EACH (rule, listed)
        *APPEND(rules) = (FollowRule){.authors = texts_in(json_get(rule, "author")),
                                      .labels = texts_in(json_get(rule, "label")),
                                      .bases = texts_in(json_get(rule, "base")),
                                      .only_drafts = json_flag(rule, "draft"),
                                      .no_drafts = is_false(rule, "draft"),
                                      .only_requested = json_flag(rule, "requested"),
                                      .no_requested = is_false(rule, "requested")};
    return rules;
}

static Label read_label(Text name, Json events) {
    Label label = {.name = name};

    JSON_EACH (event, events)
        if (json_equals(event, "name", name))
            label.added_by = json_text(event, "by");
    return label;
}

/* A fork that was deleted leaves no repository to name. */
static Candidate read_candidate(Json pull, Json permissions) {
    Candidate candidate = {.author = json_text(pull, "author"),
                           .base_branch = json_text(pull, "base"),
                           .fork =
                               json_integer(pull, "head_repo") == 0 ||
                               json_integer(pull, "head_repo") != json_integer(pull, "base_repo"),
                           .draft = json_flag(pull, "draft")};
    Evidence evidence = {0};
    Texts logins = {0};

    JSON_EACH (name, json_get(pull, "labels"))
        *APPEND(candidate.labels) = read_label(json_text(name, ""), json_get(pull, "labeled"));
    for (int i = 0; json_key(permissions, i) != NULL; i++)
        texts_add(&logins, json_key(permissions, i));
    read_people(permissions, logins, &evidence);
    EACH (person, evidence.people)
        *APPEND(candidate.people) = *person;
    return candidate;
}

ENTRY_POINT(ship_uptake) {
    Candidate candidate =
        read_candidate(json_of(PG_GETARG_JSONB_P(1)), json_of(PG_GETARG_JSONB_P(2)));
    Document found = document_new();
    Uptake uptake;

    candidate.requested = PG_GETARG_BOOL(3);
    uptake = policy_take_up(read_rules(json_of(PG_GETARG_JSONB_P(0))), &candidate);
    put_flag(&found, "fits", uptake.fits);
    put_integer(&found, "rule", uptake.rule);
    put_texts(&found, "logins", uptake.logins);
    PG_RETURN_JSONB_P(document_finish(&found));
}

ENTRY_POINT(ship_read_rules) {
    Inspection read = read_inspection(json_of(PG_GETARG_JSONB_P(0)), &(State){0});
    Json rules = blank(read.config) ? NULL : json_get(json_parse(read.config), "follow");
    Document found = document_new();

    if (!blank(read.evidence.config_error))
        put_text(&found, "problem", read.evidence.config_error);
    else if (json_is_array(rules))
        put_json(&found, "rules", rules);
    PG_RETURN_JSONB_P(document_finish(&found));
}
