-- $1 finished sessions, evenly over a year, in 200 repositories. One in ten was a mission.
-- Each has three history rows, which is fewer than real ones have; two in three paid for an agent.
WITH made AS (
    INSERT INTO ship_intents (kind, owner, repo, pr_number, issue_number, status, terminal_blocker_category, reason,
                              needs_person, title, detail, head_sha, base_ref, rounds, spent_usd,
                              created_at, updated_at, terminated_at, deadline_at)
    SELECT CASE WHEN n % 10 = 0 THEN 'mission' ELSE 'pull_request' END,
        'acme', 'r' || n % 200, 100000 + n, CASE WHEN n % 10 = 0 THEN 5000000 + n END, status, blocker,
        coalesce(blocker, status), blocker IS NOT NULL, 'Change number ' || n || ' of the year',
        'All 10 checks passed, and nothing is left to answer.', md5(n::text) || '00000000', 'main',
        n % 3, n % 3 * 0.37 + n % 3 * (n % 101) / 100.0, ended - interval '1 hour', ended, ended, ended + interval '5 days'
    FROM generate_series(1, $1::int) n,
        LATERAL (SELECT now() - interval '365 days' * (1 - n::float8 / $1::int) AS ended,
                     CASE WHEN n % 37 < 4 THEN 'human_took_over' WHEN n % 37 = 4 THEN 'deadline_exceeded'
                          WHEN n % 37 < 9 THEN 'merged_externally' WHEN n % 37 = 9 THEN 'pr_closed'
                          ELSE 'ready_awaiting_human_merge' END AS status,
                     ('[0:3]={flake-cap,iteration-cap,manual-push-detected,design-discussion-needed}'::text[])[n % 37]
                         AS blocker) outcome
    RETURNING id, repo, pr_number, status, rounds, spent_usd, created_at
), iterations AS (
    INSERT INTO ship_iterations (intent_id, iteration_n, kind, verdict_json, cost_usd, started_at, finished_at)
    SELECT id, n, ('{start,fix,probe}'::text[])[n], '{"kind": "failing_checks"}',
        CASE n WHEN 2 THEN spent_usd ELSE 0 END, created_at, created_at
    FROM made, generate_series(1, 3) n
), attempts AS (
    INSERT INTO ship_fix_attempts (intent_id, signature, attempts, last_seen_at, check_name)
    SELECT id, md5(id::text), rounds, created_at, 'test' FROM made WHERE rounds > 0 AND pr_number % 4 = 0
), flakes AS (
    INSERT INTO ship_internal.memories (owner, repo, signature, check_name, kind, intent_id, expires_at)
    SELECT 'acme', repo, md5(id::text), 'test', 'flake', id, created_at + interval '14 days'
    FROM made WHERE pr_number % 23 = 0 AND created_at > now() - interval '44 days'
)
INSERT INTO ship_internal.savings (owner, repo, reason, key, intent_id, created_at)
SELECT 'acme', repo, 'untested', id, id, created_at FROM made WHERE pr_number % 7 = 0
