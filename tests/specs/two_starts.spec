# Two people start the same pull request at once: both get the one session.

teardown { DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session a
setup { BEGIN; }
step a_start { SELECT ship_start('acme/app#1') IS NOT NULL AS started; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_start { SELECT ship_start('https://github.com/ACME/app/pull/1') IS NOT NULL AS started; }
step b_count {
    SELECT (SELECT count(*) FROM ship_intents) AS sessions,
           (SELECT count(*) FROM ship_continuations) AS continuations,
           (SELECT count(*) FROM ship_iterations) AS iterations;
}

permutation a_start b_start a_commit b_count
permutation a_start b_start a_rollback b_count
