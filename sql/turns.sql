-- Repositories take turns in the queue, and history keeps decisions, not their wording.
\i tests/sql/runner.sql
CREATE FUNCTION play.next(quick int, heavy int) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(repo, ' ' ORDER BY repo) FROM play.runner, ship_claim(runner.id, quick, heavy) c WHERE c.id = c.session);

-- Forty sessions of one repository have been due longer than those of two others.
BEGIN;
SELECT count(ship_start('acme/busy#' || n)) FROM generate_series(1, 40) n;
SELECT count(ship_start(format('acme/%s#%s', repo, n))) FROM unnest('{calm,quiet}'::text[]) repo, generate_series(1, 2) n;
SELECT play.next(3, 0);
SELECT play.next(6, 0);

-- With one agent slot, each gets one run in any three.
UPDATE ship_internal.queue SET lease = NULL, priority = 6, action = 'agent' WHERE kind IS NULL;
SELECT string_agg(repo, ' ' ORDER BY repo) FROM (SELECT n, play.next(0, 1) AS repo FROM generate_series(0, 5) n) runs
GROUP BY n / 3 ORDER BY n / 3;

-- An agent that has waited long gives way to a probe, which keeps its repository's turn.
UPDATE ship_internal.queue SET lease = NULL, queued_at = now() - interval '2 min' WHERE kind IS NULL;
SELECT play.next(0, 1) AS probed \gset
UPDATE ship_internal.queue SET lease = NULL, action = 'agent', queued_at = now() WHERE kind IS NULL;
SELECT play.next(0, 1) = :'probed';
ROLLBACK;

-- Checks that finish one by one change the session's words, and add no row until the decision changes.
SELECT play.start() AS id \gset
SELECT play.answer(:'id', play.probe(ARRAY(
    SELECT play.job('check ' || n, CASE WHEN n <= done THEN 'SUCCESS' END, n) FROM generate_series(1, 3) n)))
FROM generate_series(0, 3) done;
SELECT kind, verdict_json->>'kind' FROM ship_iterations WHERE intent_id = :'id' ORDER BY iteration_n;

-- A probe that finds nothing new rewrites no state.
SELECT play.start() AS id, play.probe(ARRAY[play.job('test', NULL, 1)]) AS pending \gset
SELECT play.answer(:'id', :'pending');
SELECT xmin AS written_by FROM ship_internal.states WHERE intent_id = :'id' \gset
SELECT play.answer(:'id', :'pending');
SELECT xmin = :'written_by' FROM ship_internal.states WHERE intent_id = :'id';

-- A claim skips the flush only if it gives nothing but probes, and its transaction has written nothing else.
CREATE VIEW play.claim_and_flush AS
    SELECT string_agg(c.kind, ' '), current_setting('synchronous_commit') FROM play.runner, ship_claim(runner.id, 10, 0) c;
DELETE FROM ship_internal.queue WHERE id <> :'id';
UPDATE ship_continuations SET lease = NULL, wake_at = now();
TABLE play.claim_and_flush;
UPDATE ship_continuations SET lease = NULL, action = 'merge';
TABLE play.claim_and_flush;
UPDATE ship_continuations SET lease = NULL, action = 'probe' \; TABLE play.claim_and_flush;
