-- ALTER EXTENSION ship UPDATE. sql/upgrade/README.md says what to do when this test fails.
\i tests/upgrade/schema.sql
CREATE TEMP TABLE fresh AS TABLE schema_facts;
SELECT count(*) > 500 AS found_the_schema FROM fresh;

-- This keeps the worker out, and leaves this connection as it is.
ALTER DATABASE :"DBNAME" SET ship.suspended = on;

CREATE FUNCTION pg_temp.call_of(routine oid) RETURNS text LANGUAGE sql AS $$
    SELECT format('%s.%I(%s)', pronamespace::regnamespace, proname, (
        SELECT string_agg(format('%L::%s', CASE type::text WHEN 'uuid' THEN gen_random_uuid()::text WHEN 'timestamp with time zone' THEN 'epoch'
            ELSE CASE WHEN type::text LIKE '%[]' THEN '{}' ELSE '1' END END, type), ', ' ORDER BY n)
        FROM unnest(proargtypes::regtype[]) WITH ORDINALITY argument (type, n)))
    FROM pg_proc WHERE oid = routine $$;
CREATE FUNCTION pg_temp.answers() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    call text;
BEGIN
    FOR call IN SELECT pg_temp.call_of(oid) FROM pg_proc WHERE probin = 'ship' LOOP
        BEGIN
            EXECUTE 'SELECT ' || call;
            RETURN NEXT call || ' ran';
        EXCEPTION WHEN OTHERS THEN
            RETURN NEXT SQLERRM;
        END;
    END LOOP;
END $$;

-- No function of the library runs for another version: none of today's, and none of 0.1.0's.
BEGIN;
UPDATE pg_extension SET extversion = '0.0.1' WHERE extname = 'ship';
ALTER FUNCTION ship_internal.tick COST 2;
SELECT DISTINCT pg_temp.answers();
ROLLBACK;
SELECT count(*) FROM ship_sessions;
DROP EXTENSION ship;
\set age '5 s'
\i tests/upgrade/load.sql
SELECT DISTINCT pg_temp.answers();
SELECT ship_start('acme/widgets#20');

-- What the stored database holds.
SELECT repo, coalesce(issue_number, pr_number) AS number, status, reason, action, lease IS NOT NULL AS leased
FROM ship_intents LEFT JOIN ship_continuations ON intent_id = id ORDER BY 1, 2;
SELECT array_agg(DISTINCT kind) AS tasks FROM ship_internal.tasks;

-- A session that a mention started is known as one. A later mention, or one beside bot:ship, is not that.
BEGIN;
INSERT INTO ship_internal.commands (source, github_id, owner, repo, number, on_ticket, actor, issued_at, verb, outcome, intent_id, created_at)
SELECT 'comment', -row_number() OVER (), owner, repo, number, false, created_by_user, created_at, verb, 'taken', id, created_at + later
FROM (VALUES (7, 'instruct', interval '0'), (2, 'instruct', '1 s'), (3, 'instruct', '0'), (3, 'ship', '0')) said (number, verb, later)
JOIN ship_intents ON (repo, pr_number) = ('widgets', number);
SET LOCAL client_min_messages = error;
ALTER EXTENSION ship UPDATE;
SELECT repo, pr_number FROM ship_intents JOIN ship_continuations ON intent_id = id WHERE state_blob ? 'by_mention';
ROLLBACK;

CREATE FUNCTION pg_temp.contents() RETURNS TABLE (relation text, field text, digest text) LANGUAGE plpgsql AS $$
BEGIN
    FOR relation IN SELECT unnest(extconfig)::regclass::text FROM pg_extension WHERE extname = 'ship'
                    UNION SELECT unnest('{ship_continuations,ship_internal.tasks}'::text[]) LOOP
        RETURN QUERY EXECUTE format('SELECT %L, e.key, md5(string_agg(e.value::text, '' '' ORDER BY e.value::text))
            FROM (SELECT * FROM %s) r, jsonb_each(to_jsonb(r)) e GROUP BY e.key', relation, relation);
    END LOOP;
END $$;
CREATE TEMP TABLE stored AS SELECT * FROM pg_temp.contents();

-- A user has built on all that is public, and changed some rights.
CREATE SCHEMA mine;
\set ECHO none
SELECT format('CREATE VIEW mine.%I AS TABLE %I', relname, relname)
FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')
UNION ALL
SELECT format('CREATE VIEW mine.call_%s AS SELECT %s FROM %s', oid, CASE WHEN prorettype <> 'void'::regtype THEN '*' END, pg_temp.call_of(oid))
FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND has_function_privilege('ship_operator', oid, 'EXECUTE') \gexec
\set ECHO all
CREATE ROLE regress_analyst;
GRANT SELECT ON ship_sessions, ship_intents, ship_internal.diagnoses TO regress_analyst WITH GRANT OPTION;
GRANT EXECUTE ON FUNCTION ship_parse_command TO PUBLIC;
REVOKE EXECUTE ON FUNCTION ship_abort FROM ship_operator;
CREATE TEMP VIEW my_things AS SELECT
    (SELECT count(*) FROM pg_views WHERE schemaname = 'mine') AS views,
    (SELECT count(*) FROM unnest('{ship_sessions,ship_intents,ship_internal.diagnoses}'::text[]) relation
     WHERE has_table_privilege('regress_analyst', relation, 'SELECT WITH GRANT OPTION')) AS granted,
    has_function_privilege('regress_analyst', 'ship_parse_command'::regproc, 'EXECUTE') AS public,
    has_function_privilege('ship_operator', 'ship_abort'::regproc, 'EXECUTE') AS may_abort;
TABLE my_things;
SELECT id AS old_runner FROM ship_internal.runners WHERE gone_at IS NULL \gset

ALTER EXTENSION ship UPDATE;

TABLE my_things;
SELECT count(*) FROM mine.ship_sessions;
DROP OWNED BY regress_analyst;
DROP ROLE regress_analyst;
REVOKE EXECUTE ON FUNCTION ship_parse_command FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ship_abort TO ship_operator;

-- The schema is that of a fresh install.
(SELECT 'only when fresh' AS found, * FROM (TABLE fresh EXCEPT TABLE schema_facts) f)
UNION ALL (SELECT 'only when upgraded', * FROM (TABLE schema_facts EXCEPT TABLE fresh) u) ORDER BY 2, 3, 1;

-- Only these columns hold other values than before.
CREATE VIEW ship_internal.tasks AS
SELECT id, session, CASE WHEN lease IS NULL OR dirty THEN due_at END AS due_at, lease_until, queued_at AS created_at, runner_id,
    lease, failures, priority AS lane, kind, key, owner, repo, last_error, args
FROM ship_internal.chores WHERE kind <> 'recheck';
SELECT relation, field FROM (TABLE stored EXCEPT SELECT * FROM pg_temp.contents()) changed ORDER BY 1, 2;

-- A pull request that was left ready is watched from now on.
SELECT count(*) > 0 AS rechecked FROM ship_internal.chores WHERE kind = 'recheck';

-- Every decision can be made again, and every session explained.
SELECT count(*) AS replayed, (SELECT count(*) FROM ship_iterations) AS stored FROM ship_intents i, ship_replay(i.id);
SELECT count(w.diagnosis) AS explained FROM ship_intents i, ship_why(i.id) w;

-- The old runner gets no work, and a new one is given nothing that the old rules ordered.
\set VERBOSITY terse
SELECT count(*) FROM ship_claim(:old_runner, 9, 9);
SELECT ship_register('{"version": "0.1.0"}');
SELECT ship_register(jsonb_build_object('version', extversion)) AS runner FROM pg_extension WHERE extname = 'ship' \gset
SELECT DISTINCT kind FROM ship_claim(:runner, 99, 99) WHERE id = session;

-- What an ended session knew can start the next, and a live one can be steered.
SELECT count(ship_start(format('%s/%s#%s', owner, repo, pr_number))) AS restarted
FROM ship_intents WHERE final_state IS NOT NULL AND issue_number IS NULL;
SELECT DISTINCT ship_abort(id) FROM ship_intents WHERE status IN ('active', 'paused');
