-- Sessions 1 to 150 ended long ago, 151 a week ago, and 152 is live.
INSERT INTO ship_intents (owner, repo, pr_number, status, deadline_at, terminated_at)
SELECT 'acme', 'widgets', n, 'pr_closed', now(),
       now() - CASE n WHEN 151 THEN interval '7 days' ELSE interval '40 days' + n * interval '1 s' END
FROM generate_series(1, 151) n;
INSERT INTO ship_iterations (intent_id, iteration_n, kind, inputs)
SELECT id, 1, 'probe', '{}' FROM ship_intents;
SELECT ship_start('acme/widgets#152') AS live \gset
INSERT INTO ship_internal.artifacts (intent_id, kind, key, iteration_n, body)
SELECT id, made, '1', 1, 'text' FROM ship_intents, unnest('{diff,planner}'::text[]) made;
INSERT INTO ship_internal.deliveries VALUES ('old', now() - interval '9 days'), ('new', now());
INSERT INTO ship_internal.embargoes VALUES ('github:old', now() - interval '2 days', '', ''),
                                       ('github:new', now() + interval '1 hour', '', '');
INSERT INTO ship_internal.live_output (intent_id, lease, tail) VALUES (:'live', gen_random_uuid(), '');

CREATE TEMP VIEW kept AS
SELECT (SELECT count(*) FROM ship_intents) AS sessions,
       (SELECT count(*) FROM ship_iterations WHERE intent_id <> :'live') AS iterations,
       (SELECT count(inputs) FROM ship_iterations WHERE intent_id <> :'live') AS inputs,
       (SELECT count(*) FROM ship_internal.artifacts WHERE kind = 'diff') AS diffs,
       (SELECT count(*) FROM ship_internal.artifacts WHERE kind = 'planner') AS plans;

-- Nothing goes while ship is suspended.
SET ship.suspended = on;
SELECT ship_internal.prune() AS more;
TABLE kept;
RESET ship.suspended;

-- Evidence goes in batches. History stays.
SELECT ship_internal.prune() AS more;
TABLE kept;
SELECT ship_internal.prune() AS more;
TABLE kept;
SELECT id FROM ship_internal.deliveries UNION ALL SELECT subject FROM ship_internal.embargoes;
SELECT count(*) AS stale_outputs FROM ship_internal.live_output;

-- History goes only on request, and the totals outlive it.
SET ship.history_retention = '30d';
SELECT ship_internal.prune() AS more;
SELECT ship_internal.prune() AS more;
TABLE kept;
SELECT sum(n) AS outcomes FROM ship_internal.tallies WHERE subject = 'outcome';
