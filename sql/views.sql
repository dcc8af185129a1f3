-- The views and the runbook's five queries, over a small history that is never committed.
\pset format unaligned
BEGIN;
CREATE FUNCTION pg_temp.id(n int) RETURNS uuid RETURN lpad(n::text, 32, '0')::uuid;
INSERT INTO ship_intents (id, owner, repo, pr_number, status, terminal_blocker_category, reason, spent_usd, rounds,
                          created_at, terminated_at, deadline_at)
SELECT pg_temp.id(n), 'acme', repo, n, status, blocker, coalesce(blocker, nullif(status, 'active'), 'waiting'), usd, n,
    now() - age * interval '24 h' - n * interval '1 min', CASE WHEN status <> 'active' THEN now() - age * interval '24 h' END,
    now() + '1 day'
FROM (VALUES (1, 'widgets', 'active', NULL, 0.50, 0),
             (2, 'widgets', 'ready_awaiting_human_merge', NULL, 1.00, 0),
             (3, 'widgets', 'ready_awaiting_human_merge', NULL, 2.00, 3),
             (4, 'gadgets', 'ready_awaiting_human_merge', NULL, 6.00, 20),
             (5, 'gadgets', 'human_took_over', 'flake-cap', 4.00, 3)) given (n, repo, status, blocker, usd, age);
INSERT INTO ship_internal.queue (id, session, owner, repo, priority, runner_id, lease, lease_until)
VALUES (pg_temp.id(1), pg_temp.id(1), 'acme', 'widgets', 6, 1, gen_random_uuid(), now() + '1 h');
INSERT INTO ship_iterations (intent_id, iteration_n, kind, verdict_json, cost_usd, cost_estimated, tokens, started_at)
SELECT id, 1, 'probe', '{"kind": "failing_checks"}'::jsonb, 0, false, NULL, now() FROM ship_intents
UNION ALL
SELECT id, 2, 'fix', '{"kind": "changed"}', spent_usd, pr_number = 2, 1000, coalesce(terminated_at, now()) FROM ship_intents;
INSERT INTO ship_fix_attempts (intent_id, signature, attempts, check_name)
VALUES (pg_temp.id(1), 'once', 1, 'lint'), (pg_temp.id(5), 'thrice', 3, 'test');
INSERT INTO ship_internal.savings (owner, repo, reason, key, created_at)
VALUES ('acme', 'widgets', 'ghost', '1', now()), ('acme', 'widgets', 'ghost', '2', now() - interval '9 days'),
       ('acme', 'gadgets', 'flake', '3', now() - interval '100 days'), ('acme', 'gadgets', 'flake', '4', now() - interval '200 days');
INSERT INTO ship_internal.memories (owner, repo, signature, check_name, kind, intent_id, times, expires_at)
SELECT 'acme', 'widgets', signature, 'test', kind, pg_temp.id(1), 4, now() + lasts::interval
FROM (VALUES ('known', 'flake', '1 day'), ('expired', 'flake', '-1 day'), ('other', 'outside', '1 day')) given (signature, kind, lasts);
INSERT INTO ship_internal.runners (id, name, version, webhooks, signs, notifies, backend_pid, gone_at) OVERRIDING SYSTEM VALUE
SELECT id, name, '1', false, false, false, 0, now() - ago::interval
FROM (VALUES (1, 'busy', NULL), (2, 'just left', '1 min'), (3, 'long gone', '2 h')) given (id, name, ago);

SET ROLE ship_reader;
SELECT ref, status, diagnosis FROM ship_sessions ORDER BY ref;
SELECT ref, diagnosis FROM ship_stuck;
SELECT * FROM ship_outcomes ORDER BY status;
SELECT (now() AT TIME ZONE 'UTC')::date - day AS days_ago, repo, agent_runs, spent_usd, estimated_usd, tokens
FROM ship_spend ORDER BY 1, 2;
SELECT repo, reason, runs_avoided FROM ship_savings ORDER BY repo;
SELECT repo, pr_number, check_name, signature, attempts FROM ship_fix_heatmap;
SELECT repo, check_name, signature, times FROM ship_flakes;
SELECT name, up, actions, agents FROM ship_runners ORDER BY id;

-- The runbook: live sessions, the week's endings, the dearest sessions, one history, repeated fixes.
RESET ROLE;
SELECT ship_stop(ship_start('acme/widgets#6', '1 hour'));
SET ROLE ship_reader;
SELECT pg_typeof(id), concat(owner, '/', repo) AS place, pr_number, status, deadline_at > now() AS in_time, spent_usd,
    created_at < now() AS older
FROM ship_intents WHERE status IN ('active', 'paused') ORDER BY created_at;
SELECT status, terminal_blocker_category, count(*), round(avg(spent_usd), 2) AS average
FROM ship_intents WHERE terminated_at > now() - interval '7 days' GROUP BY 1, 2 ORDER BY 3 DESC;
SELECT owner, repo, pr_number, status, spent_usd FROM ship_intents ORDER BY spent_usd DESC LIMIT 2;
SELECT iteration_n, kind, verdict_json ->> 'kind' AS verdict, cost_usd, finished_at >= started_at AS ordered
FROM ship_iterations WHERE intent_id = pg_temp.id(5) ORDER BY iteration_n;
SELECT intent_id, signature, attempts FROM ship_fix_attempts WHERE attempts > 1 ORDER BY attempts DESC, last_seen_at DESC;
RESET ROLE;

-- Settling old days changes no total, however often it runs, and the totals outlive the history.
CREATE TEMP VIEW totals AS
SELECT o::text FROM ship_outcomes o UNION ALL SELECT s::text FROM ship_spend s UNION ALL SELECT a::text FROM ship_savings a;
CREATE TEMP TABLE before AS TABLE totals;
SELECT ship_internal.settle_tallies(), ship_internal.settle_tallies();
SELECT subject, count(*) FROM ship_internal.settled_tallies GROUP BY 1 ORDER BY 1;
(TABLE totals EXCEPT ALL TABLE before) UNION ALL (TABLE before EXCEPT ALL TABLE totals);
DELETE FROM ship_intents WHERE terminated_at < now() - interval '2 days';
(TABLE totals EXCEPT ALL TABLE before) UNION ALL (TABLE before EXCEPT ALL TABLE totals);
ROLLBACK;
