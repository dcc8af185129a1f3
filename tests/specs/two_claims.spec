# Two runners claim at once: neither waits, and no action goes to both.

setup { SELECT count(ship_start('acme/app#' || n)) FROM generate_series(1, 3) n; }
teardown { DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session a
setup { BEGIN; }
step a_claim {
    SELECT count(*) FROM ship_claim(ship_register(jsonb_build_object('version', '0.2.0')), 2, 0) WHERE kind = 'inspect';
}
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_claim {
    SELECT count(*) FROM ship_claim(ship_register(jsonb_build_object('version', '0.2.0')), 3, 0) WHERE kind = 'inspect';
}
step b_leases { SELECT count(DISTINCT lease) AS leases, count(DISTINCT runner_id) AS runners FROM ship_continuations; }

permutation a_claim b_claim a_commit b_claim b_leases
permutation a_claim b_claim a_rollback b_claim b_leases
