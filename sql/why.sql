-- Every branch of the triage tree. The rows are never committed, so the worker leaves them alone.
\set SHOW_CONTEXT never
\pset format unaligned
SET timezone = 'UTC';
BEGIN;
CREATE FUNCTION pg_temp.id(n int) RETURNS uuid RETURN lpad(n::text, 32, '0')::uuid;
CREATE TEMP TABLE cases (n int, name text, status text, reason text, due boolean, action text, runner bigint);
INSERT INTO cases VALUES
    (1, 'ready', 'ready_awaiting_human_merge', 'ready_awaiting_human_merge', NULL, NULL, NULL),
    (2, 'handed over', 'human_took_over', 'flake-cap', NULL, NULL, NULL),
    (3, 'paused', 'paused', 'paused', true, 'probe', NULL),
    (4, 'held', 'paused', 'checkpoint', true, 'agent', NULL),
    (5, 'agent at work', 'active', 'working', true, 'agent', 1),
    (6, 'its runner is gone', 'active', 'working', true, 'push', 2),
    (7, 'its lease ran out', 'active', 'working', true, 'push', 1),
    (8, 'taken back from a lost runner', 'active', 'working', true, 'probe', NULL),
    (9, 'due', 'active', 'starting', true, 'probe', NULL),
    (10, 'waiting', 'active', 'waiting', false, 'probe', NULL),
    (11, 'untested', 'active', 'ci-untested', false, 'probe', NULL),
    (12, 'untested, during a probe', 'active', 'ci-untested', true, 'probe', 1);
INSERT INTO ship_internal.runners (id, name, version, webhooks, signs, notifies, backend_pid, gone_at)
OVERRIDING SYSTEM VALUE VALUES (1, 'up', '1', false, false, false, 0, NULL), (2, 'gone', '1', false, false, false, 0, now());
INSERT INTO ship_intents (id, owner, repo, pr_number, status, reason, needs_person, detail, deadline_at, terminated_at)
SELECT pg_temp.id(n), 'acme', 'widgets', n, status, reason, r.needs_person, 'Evidence.', '2200-01-01',
    CASE WHEN action IS NULL THEN now() END
FROM cases JOIN ship_internal.reasons() r ON r.code = reason;
INSERT INTO ship_internal.states (intent_id, last_iteration) SELECT pg_temp.id(n), 2 FROM cases WHERE action IS NOT NULL;
INSERT INTO ship_internal.queue (id, session, owner, repo, action, args, due_at, wait_for, runner_id, lease, claimed_at, lease_until)
SELECT pg_temp.id(n), pg_temp.id(n), 'acme', 'widgets', action, '{"task": "fix"}', CASE WHEN due THEN '2001-01-01' ELSE '2100-01-01' END::timestamptz,
    CASE WHEN due THEN '{}' ELSE '{check_run,status}' END::text[], runner, CASE WHEN runner > 0 THEN gen_random_uuid() END, '2001-01-01',
    now() + CASE n WHEN 7 THEN '-1 s' ELSE '1 h' END::interval
FROM cases WHERE action IS NOT NULL;
INSERT INTO ship_iterations (intent_id, iteration_n, kind, verdict_json) VALUES (pg_temp.id(8), 2, 'fix', '{"kind": "lost"}');
GRANT SELECT ON cases TO ship_reader;
CREATE TEMP VIEW answers AS
SELECT n, name, diagnosis, pg_temp.id(n) IN (SELECT id FROM ship_stuck) AS stuck, detail, next_step
FROM cases, ship_why(pg_temp.id(n)) ORDER BY n;
GRANT SELECT ON answers TO ship_reader;

-- With a runner up, as a reader.
SET ROLE ship_reader;
SELECT name, diagnosis, stuck, detail FROM answers;
SELECT count(*) AS without_a_next_step FROM answers WHERE coalesce(next_step, '') = '' OR next_step LIKE '%{%';
SELECT count(*) AS views_disagree FROM answers a JOIN ship_sessions s ON s.pr_number = a.n
WHERE (a.diagnosis, a.detail, a.next_step) <> (s.diagnosis, s.detail, s.next_step);
RESET ROLE;

-- A runner for one session serves no other.
UPDATE ship_internal.runners SET only_session = pg_temp.id(9) WHERE id = 1;
SELECT name, diagnosis FROM answers WHERE n IN (8, 9);

-- With no runner.
UPDATE ship_internal.runners SET gone_at = now();
SELECT name, diagnosis, stuck, detail FROM answers WHERE n BETWEEN 5 AND 11;
SELECT next_step FROM answers WHERE n = 9;

SET ship.suspended = on;
SELECT diagnosis, stuck, next_step FROM answers WHERE n = 9;
RESET ship.suspended;

-- A hand-over stops being stuck when a newer session replaces it, or it grows old.
SAVEPOINT handed_over;
INSERT INTO ship_intents (owner, repo, pr_number, deadline_at, created_at) VALUES ('acme', 'widgets', 2, '2200-01-01', now() + '1 s');
SELECT stuck FROM answers WHERE n = 2;
ROLLBACK TO handed_over;
UPDATE ship_intents SET terminated_at = now() - interval '5 days' WHERE pr_number = 2;
SELECT diagnosis, stuck FROM answers WHERE n = 2;

SELECT * FROM ship_why(pg_temp.id(99));
ROLLBACK;
