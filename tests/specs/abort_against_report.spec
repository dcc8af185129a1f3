# An abort and a report meet. Whichever commits first stands, and the session ends once.

setup {
    SELECT ship_start('acme/app#1') IS NOT NULL AS started;
    CREATE TABLE claimed AS
        SELECT id, lease FROM ship_claim(ship_register(jsonb_build_object('version', '0.2.0')), 1, 0) WHERE kind = 'inspect';
}
teardown { DROP TABLE claimed; DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session person
setup { BEGIN; }
step abort { SELECT ship_abort(id) FROM claimed; }
step person_commits { COMMIT; }

session runner
setup { BEGIN; }
step report_progress { SELECT ship_report(ARRAY[id], ARRAY[lease], ARRAY[json_build_object('result', json_build_object())::text]) FROM claimed; }
step report_the_end {
    SELECT ship_report(ARRAY[id], ARRAY[lease], ARRAY[json_build_object(
        'error', json_build_object('source', 'github', 'status', 403))::text]) FROM claimed;
}
step runner_commits { COMMIT; }
step outcome {
    SELECT status, (SELECT count(*) FROM ship_continuations) AS continuations,
           ARRAY(SELECT kind FROM ship_iterations ORDER BY iteration_n) AS history
    FROM ship_intents;
}

permutation abort report_the_end person_commits runner_commits outcome
permutation report_progress abort runner_commits person_commits outcome
permutation report_the_end abort runner_commits person_commits outcome
