/* The operator's settings, ship.*. Times are in milliseconds unless a name says otherwise. */
#ifndef SHIP_ENGINE_SETTINGS_H
#define SHIP_ENGINE_SETTINGS_H

typedef struct Settings {
    double max_daily_spend_usd;
    int max_wall_clock_seconds, max_ship_iterations, fix_attempts_per_signature_cap;
    double max_spend_usd, unpriced_run_usd, usd_per_million_tokens, rate_reserve;
    char *forbidden_target_branches, *trigger_phrase, *review_bots, *ignored_checks;
    int poll_interval, check_grace, stall_after, retry_delay, lease_duration, comment_delay;
    int review_bot_wait, agent_timeout_seconds, flake_memory_seconds, no_change_memory_seconds;
    int push_quiet_period;
    int evidence_retention_seconds, history_retention_seconds;
    bool suspended;
} Settings;

extern Settings settings;

void settings_define(void);

#endif
