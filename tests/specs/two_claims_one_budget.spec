# Two runners claim an agent each, and the day's cap has room for one. Neither waits for the other.

setup {
    SELECT count(ship_start('acme/app#' || n)) FROM generate_series(1, 2) n;
    UPDATE ship_internal.states SET state = state || jsonb_build_object('order', jsonb_build_object('task', 'fix', 'budget', 20));
    UPDATE ship_internal.queue SET action = 'agent', priority = 6, args = jsonb_build_object('budget_usd', 20)
    WHERE kind IS NULL;
}
teardown { DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session a
setup { SET ship.max_daily_spend_usd = 21; BEGIN; }
step a_claim { SELECT count(*) FROM ship_claim(ship_register(jsonb_build_object('version', '0.2.0')), 0, 1); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET ship.max_daily_spend_usd = 21; }
step b_claim { SELECT count(*) FROM ship_claim(ship_register(jsonb_build_object('version', '0.2.0')), 0, 2); }
step b_due { UPDATE ship_continuations SET wake_at = now() WHERE lease IS NULL; }
step b_budget { SELECT reserved_usd, left_usd FROM ship_budgets WHERE owner IS NULL; }

permutation a_claim b_claim a_commit b_due b_claim b_budget
permutation a_claim b_claim a_rollback b_due b_claim b_budget
