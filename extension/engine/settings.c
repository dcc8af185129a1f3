#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"

#include "engine/settings.h"

#define MS_PER_MINUTE (60 * 1000)
#define SECONDS_PER_DAY (24 * 60 * 60)

Settings settings;

static const struct {
    const char *name;
    int *value;
    int initial, least, unit;
    const char *purpose;
} integers[] = {
    {"ship.max_wall_clock_per_ship_run", &settings.max_wall_clock_seconds, 5 * SECONDS_PER_DAY, 1,
     GUC_UNIT_S, "A session's default deadline, and its longest."},
    {"ship.max_ship_iterations", &settings.max_ship_iterations, 50, 0, 0,
     "Working rounds (agent runs and merges of the base) before a hand-over."},
    {"ship.fix_attempts_per_signature_cap", &settings.fix_attempts_per_signature_cap, 3, 1, 0,
     "Agent runs on one failure signature before a hand-over."},
    {"ship.poll_interval", &settings.poll_interval, 25000, 10, GUC_UNIT_MS,
     "How often a waiting session looks for changes where no webhooks arrive."},
    {"ship.check_grace", &settings.check_grace, 30000, 0, GUC_UNIT_MS,
     "How long GitHub gets to show a push, or to register its checks."},
    {"ship.stall_after", &settings.stall_after, 10 * MS_PER_MINUTE, 10, GUC_UNIT_MS,
     "How long something that should start may take before a person is told."},
    {"ship.retry_delay", &settings.retry_delay, 2000, 1, GUC_UNIT_MS,
     "The first wait after an error. Later ones double."},
    {"ship.lease_duration", &settings.lease_duration, 30000, 100, GUC_UNIT_MS,
     "How long a silent runner keeps its work."},
    {"ship.comment_delay", &settings.comment_delay, 2000, 0, GUC_UNIT_MS,
     "How long routine changes gather before the tracking comment is edited."},
    {"ship.review_bot_wait", &settings.review_bot_wait, 20 * MS_PER_MINUTE, 0, GUC_UNIT_MS,
     "How long after a push a listed review bot gets to review it."},
    {"ship.push_quiet_period", &settings.push_quiet_period, 5 * MS_PER_MINUTE, 0, GUC_UNIT_MS,
     "How long a followed branch must go without a push before ship takes it up again."},
    {"ship.agent_timeout", &settings.agent_timeout_seconds, 45 * 60, 1, GUC_UNIT_S,
     "The longest that one agent run may take."},
    {"ship.flake_memory", &settings.flake_memory_seconds, 14 * SECONDS_PER_DAY, 0, GUC_UNIT_S,
     "How long a flake stays known."},
    {"ship.no_change_memory", &settings.no_change_memory_seconds, SECONDS_PER_DAY, 1, GUC_UNIT_S,
     "How long a failure that an agent found nothing to do about launches no other."},
    {"ship.evidence_retention", &settings.evidence_retention_seconds, 30 * SECONDS_PER_DAY, 0,
     GUC_UNIT_S, "How long an ended session's logs, output, diffs and replay inputs are kept."},
    {"ship.history_retention", &settings.history_retention_seconds, 0, 0, GUC_UNIT_S,
     "How long ended sessions are kept. 0 keeps them for ever."},
};

static const struct {
    const char *name;
    double *value;
    double initial, most;
    const char *purpose;
} reals[] = {
    {"ship.max_spend_usd", &settings.max_spend_usd, 20, 1e6,
     "A session holds and asks before it spends more than this."},
    {"ship.max_daily_spend_usd", &settings.max_daily_spend_usd, 200, 1e9,
     "Agents wait rather than spend more than this in 24 hours."},
    {"ship.unpriced_run_usd", &settings.unpriced_run_usd, 1, 1e6,
     "The charge for an agent run that reports neither dollars nor tokens."},
    {"ship.usd_per_million_tokens", &settings.usd_per_million_tokens, 10, 1e6,
     "The price for an agent that reports tokens but no dollars."},
    {"ship.rate_reserve", &settings.rate_reserve, 0.2, 0.99,
     "The share of GitHub's hourly limit that is left for other tools."},
};

static const struct {
    const char *name;
    char **value;
    const char *initial, *purpose;
} texts[] = {
    {"ship.forbidden_target_branches", &settings.forbidden_target_branches, "",
     "Branches whose pull requests ship refuses: patterns, with commas between."},
    {"ship.trigger_phrase", &settings.trigger_phrase, "@ship",
     "The mention that addresses ship in a comment."},
    {"ship.review_bots", &settings.review_bots, "",
     "Bots whose reviews ship waits for and answers: logins, with commas between."},
    {"ship.ignored_checks", &settings.ignored_checks, "",
     "Optional checks that may be red: patterns, with commas between."},
};

void settings_define(void) {
    for (size_t i = 0; i < lengthof(integers); i++)
        DefineCustomIntVariable(integers[i].name, integers[i].purpose, NULL, integers[i].value,
                                integers[i].initial, integers[i].least, INT_MAX, PGC_SUSET,
                                integers[i].unit, NULL, NULL, NULL);
    for (size_t i = 0; i < lengthof(reals); i++)
        DefineCustomRealVariable(reals[i].name, reals[i].purpose, NULL, reals[i].value,
                                 reals[i].initial, 0, reals[i].most, PGC_SUSET, 0, NULL, NULL,
                                 NULL);
    for (size_t i = 0; i < lengthof(texts); i++)
        DefineCustomStringVariable(texts[i].name, texts[i].purpose, NULL, texts[i].value,
                                   texts[i].initial, PGC_SUSET, 0, NULL, NULL, NULL);
    DefineCustomBoolVariable("ship.suspended",
                             "Hands out no work and fires no timer, as during a restore.", NULL,
                             &settings.suspended, false, PGC_SUSET, 0, NULL, NULL, NULL);
    MarkGUCPrefixReserved("ship");
}
