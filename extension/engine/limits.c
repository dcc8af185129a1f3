#include "postgres.h"

#include <math.h>

#include "config/config.h"
#include "engine/layers.h"
#include "engine/limits.h"
#include "engine/settings.h"
#include "facts/probe.h"
#include "text/span.h"

static Money money_of(double dollars) {
    return llround(dollars * DOLLAR);
}

static Texts split_at_commas(const char *list) {
    Texts words = {0};

    while (*list != '\0') {
        size_t length = strcspn(list, ",");
        Span word = span_trim((Span){list, length});

        texts_add(&words, pnstrdup(word.start, word.length));
        list += length + (list[length] == ',');
    }
    return words;
}

static Text bot_login(Text typed) {
    return without_bot_suffix(typed + (*typed == '@'));
}

static Texts bot_logins(const char *list) {
    Texts logins = split_at_commas(list);

    EACH (login, logins)
        *login = bot_login(*login);
    return logins;
}

Limits operator_limits(void) {
    return (Limits){
        .max_ship_iterations = settings.max_ship_iterations,
        .fix_attempts_per_signature_cap = settings.fix_attempts_per_signature_cap,
        .max_spend_usd = money_of(settings.max_spend_usd),
        .unpriced_run_usd = money_of(settings.unpriced_run_usd),
        .usd_per_million_tokens = money_of(settings.usd_per_million_tokens),
        .max_retries = CONFIG_DEFAULT_MAX_RETRIES,
        .review_oscillation = CONFIG_DEFAULT_OSCILLATION_LIMIT,
        .qa_oscillation = CONFIG_DEFAULT_OSCILLATION_LIMIT,
        .ignored_checks = split_at_commas(settings.ignored_checks),
        .review_bots = bot_logins(settings.review_bots),
        .forbidden_target_branches = split_at_commas(settings.forbidden_target_branches),
        .check_grace = settings.check_grace,
        .stall_after = settings.stall_after,
        .retry_delay = settings.retry_delay,
        .review_bot_wait = settings.review_bot_wait,
        .push_quiet_period = settings.push_quiet_period,
        .no_change_memory = settings.no_change_memory_seconds * SECOND,
    };
}

static Json settings_of(const Session *session) {
    return settings_over(json_of(session->config), json_of(session->options), NULL_DEFERS);
}

Json session_setting(const Session *session, Text path) {
    return json_get(settings_of(session), path);
}

Text role_setting(const Session *session, Role role, Text field) {
    /* The adviser has no settings of its own, and runs on what the builder does. */
    if (role == ROLE_ADVISER)
        role = same(field, "prompt") ? ROLE_NONE : ROLE_BUILDER;
    return json_text(session_setting(session, psprintf("agents.%s.%s", role_names[role], field)),
                     "");
}

static bool set_count(Json layers, Text path, int *count) {
    Json value = json_get(layers, path);

    if (!json_absent(value))
        *count = (int)least(json_integer(value, ""), INT_MAX);
    return !json_absent(value);
}

/* A repository can tighten the operator's caps, never lift them. */
static void tighten_caps(Json layers, Limits *limits) {
    Json spend = json_get(layers, "limits.maxSpendUsd");
    int rounds = INT_MAX;

    set_count(layers, "limits.maxIterations", &rounds);
    limits->max_ship_iterations = (int)least(limits->max_ship_iterations, rounds);
    if (!json_absent(spend))
        limits->max_spend_usd = money_of(fmin(settings.max_spend_usd, json_number(spend, "")));
}

static void apply_settings(Json layers, Limits *limits) {
    tighten_caps(layers, limits);
    limits->caps_retries |= set_count(layers, "retries.maxRetries", &limits->max_retries);
    set_count(layers, "retries.ciOscillationLimit", &limits->ci_oscillation);
    set_count(layers, "retries.reviewOscillationLimit", &limits->review_oscillation);
    set_count(layers, "retries.qaOscillationLimit", &limits->qa_oscillation);
    for (Role role = ROLE_PLANNER; role < ROLE_QA; role++)
        if (json_flag(layers, psprintf("agents.%s.checkpoint", role_names[role])))
            limits->checkpoints |= ROLE_BIT(role);
    limits->auto_merge = json_flag(layers, "autoMerge");
    limits->caps_retries |= limits->auto_merge;
    limits->repairs_base = json_flag(layers, "repairBase");
    limits->verifies = !blank(json_text(layers, "verify"));
    limits->has_fixers = !blank(json_text(layers, "autofix"));
    limits->preview = json_text(json_get(layers, "deployments.preview"), "envName");
    limits->dispatches_preview =
        !blank(json_text(json_get(layers, "deployments.preview"), "workflow"));
    JSON_EACH (pattern, json_get(layers, "ignoredChecks"))
        texts_add(&limits->ignored_checks, json_text(pattern, ""));
    JSON_EACH (bot, json_get(layers, "reviewBots"))
        texts_add(&limits->own_review_bots, bot_login(json_text(bot, "")));
    EACH (bot, limits->own_review_bots)
        texts_add(&limits->review_bots, *bot);
}

Limits session_limits(const Session *session) {
    Limits limits = operator_limits();
    Json layers = settings_of(session);

    limits.caps_retries = kind_of(&session->state)->always_gated;
    limits.is_followed = session->is_followed;
    if (json_key(layers, 0) != NULL)
        apply_settings(layers, &limits);
    return limits;
}
