\i tests/sql/runner.sql
-- Trouble with a runner's cache is a wait, however long it lasts.
SELECT play.start() AS id \gset
SELECT DISTINCT play.send(:'id', jsonb_build_object('error', jsonb_build_object('source', source, 'message', message))::text)
FROM (VALUES ('runner', 'The cache is full, so ship is evicting.'), ('git', 'The cache was damaged, so ship is fetching afresh.'))
    errors (source, message), generate_series(1, 6) ORDER BY 1;
SELECT wake_at - decided_at > '30 s' AS backs_off FROM ship_continuations WHERE intent_id = :'id';
-- A remote cannot claim that.
SELECT play.send(play.start(), '{"error": {"source": "git", "message": "remote: The cache is full"}}');
-- A throttled fetch is a rate limit.
SELECT play.send(:'id', '{"error": {"source": "git", "message": "fatal: remote error: GitHub is temporarily limiting some unauthenticated downloads"}}');
DELETE FROM ship_internal.embargoes;
