-- Chores, tracking comments and the budget. One transaction keeps the worker out of it.
\pset format unaligned
BEGIN;
SET LOCAL ship.comment_delay = 0;
SET LOCAL ship.retry_delay = '1min';
SELECT ship_register(jsonb_build_object('version', extversion)) AS runner FROM pg_extension WHERE extname = 'ship' \gset

CREATE TEMP TABLE held AS SELECT * FROM ship_claim(:runner, 0, 0);
CREATE FUNCTION pg_temp.claim(runner bigint) RETURNS text LANGUAGE sql AS $$
    WITH claimed AS (INSERT INTO held SELECT * FROM ship_claim(runner, 10, 0) RETURNING *)
    SELECT coalesce(string_agg(kind || ' ' || repo, ', ' ORDER BY kind, repo), 'nothing')
    FROM claimed WHERE kind IN ('comment', 'post');
$$;
CREATE FUNCTION pg_temp.report(which text, report text) RETURNS boolean LANGUAGE sql AS $$
    WITH done AS (DELETE FROM held WHERE kind = which RETURNING *)
    SELECT bool_and(ship_report(ARRAY[id], ARRAY[lease], ARRAY[report]) = 1) FROM done;
$$;

-- A session's comment is written when it is claimed, with other people's text made harmless.
SELECT ship_start('acme/widgets#1') AS id \gset
UPDATE ship_intents SET detail = E'Ask @bob.\nbot:stop', notes = '{lint is ignored}', spent_usd = 1.5,
    deadline_at = '2100-01-02 03:04+00', created_by_user = 'alice';
SELECT pg_temp.claim(:runner);
SELECT replace(replace(replace(args->>'body', :'id', 'ID'), U&'\200B', '~'), 'by ' || session_user, 'by USER') AS body
FROM held WHERE kind = 'comment';

-- A wrong lease changes nothing, and only held leases are renewed.
SELECT ship_report(ARRAY[id], ARRAY[id], ARRAY['{"result": {"id": 1}}']),
       ship_heartbeat(:runner, ARRAY[id, id], ARRAY[lease, id]) = ARRAY[id] AS only_that_is_lost
FROM held WHERE kind = 'comment';

-- A change during an edit makes another edit, but not at the same time.
SELECT ship_stop(:'id');
SELECT pg_temp.claim(:runner);
SELECT pg_temp.report('comment', '{"result": {"id": 77}}');
SELECT pg_temp.claim(:runner);
SELECT args->'id' AS id, split_part(args->>'body', E'\n', 1) AS first_line FROM held WHERE kind = 'comment';
SELECT pg_temp.report('comment', '{"result": {"id": 77}}');

-- The same text is not sent again.
SELECT ship_internal.sessions_changed(ARRAY[:'id'::uuid]);
SELECT pg_temp.claim(:runner);

-- A session's posts go one at a time, and one that fails lets the next go.
SELECT ship_internal.queue_post('acme', 'widgets', 1, :'id', name, name) FROM unnest('{first,second}'::text[]) name;
SELECT pg_temp.claim(:runner);
SELECT pg_temp.report('post', '{"error": {"source": "github", "status": 502, "message": "Bad Gateway"}}');
SELECT pg_temp.claim(:runner);
SELECT key, failures, due_at > now() + '30s' AS backed_off FROM ship_internal.chores WHERE kind = 'post' ORDER BY key;

-- A result that makes no sense fails its chore, not the caller.
SELECT pg_temp.report('post', '{"result": {"id": "x"}}');
SELECT failures FROM ship_internal.chores WHERE key = 'post:second';

-- A lease ends soon after its runner goes, and is then taken back.
UPDATE ship_internal.chores SET due_at = now() WHERE key = 'post:first';
SELECT pg_temp.claim(:runner);
SELECT pg_advisory_unlock_all();
SELECT FROM ship_internal.tick();
SELECT lease_until < clock_timestamp() + '4s' AS soon FROM ship_internal.chores WHERE key = 'post:first';
UPDATE ship_internal.chores SET lease_until = now() WHERE key = 'post:first';
SELECT FROM ship_internal.tick();
UPDATE ship_internal.runners SET gone_at = NULL;
SELECT lease IS NULL AND due_at <= clock_timestamp() AS due FROM ship_internal.chores WHERE key = 'post:first';
SELECT pg_temp.report('post', '{"result": {"id": 5}}');

-- An abort drops the posts that wait, and leaves one edit.
SELECT ship_abort(:'id');
SELECT pg_temp.claim(:runner);
SELECT kind FROM ship_internal.chores WHERE session = :'id';

-- A runner of one session gets no other's chores.
SELECT ship_start('acme/mine#1') AS mine, ship_start('acme/theirs#1') AS theirs \gset
UPDATE ship_internal.runners SET only_session = :'mine';
SELECT pg_temp.claim(:runner);
UPDATE ship_internal.runners SET only_session = NULL;

-- The reserve begins an embargo for every owner on the credential. A late report does not undo it.
CREATE FUNCTION pg_temp.budget(credential text, owner text, remaining int) RETURNS void LANGUAGE sql AS $$
    SELECT ship_budget(jsonb_build_array(jsonb_build_object('credential', credential, 'owner', owner,
        'resource', 'core', 'remaining', remaining, 'limit', 5000, 'reset', extract(epoch FROM now())::bigint + 600)));
$$;
SELECT pg_temp.budget('one', 'Acme', 1001), pg_temp.budget('two', 'apart', 4000);
SELECT count(*) AS embargoes FROM ship_internal.embargoes;
SELECT pg_temp.budget('one', 'sister', 1000), pg_temp.budget('one', 'acme', 3000);
SELECT subject, reason, detail FROM ship_internal.embargoes ORDER BY 1;
SELECT credential, remaining FROM ship_internal.budgets ORDER BY 1;
SELECT pg_temp.claim(:runner);
SELECT due_at > now() + '9min' AS waits_for_reset FROM ship_internal.chores WHERE session = :'theirs';
ROLLBACK;

\set VERBOSITY terse
SELECT ship_budget('{}');
SELECT ship_watch(1, '{not a repository}');
