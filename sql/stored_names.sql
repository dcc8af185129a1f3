-- Stored state outlives a release, so its names are a contract with the next one.
CREATE TEMP TABLE listed (path text, kind text);
CREATE TEMP TABLE released (LIKE listed);
\copy listed FROM tests/upgrade/names/0.2.0.tsv
\copy released FROM tests/upgrade/names/0.1.0.tsv
CREATE TEMP TABLE in_use AS SELECT * FROM ship_internal.stored_names();

-- After adding a field or a name, run: make stored-names
(SELECT 'added' AS change, * FROM (TABLE in_use EXCEPT TABLE listed) a)
UNION ALL (SELECT 'gone', * FROM (TABLE listed EXCEPT TABLE in_use) g) ORDER BY 1, 2;

SELECT ship_start('acme/app#1') AS id \gset
CREATE FUNCTION pg_temp.refusal(stored jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ship_iterations SET inputs = ('{"standing": {"status": "pr_closed"}}' || stored)::json;
    PERFORM FROM ship_intents i, ship_replay(i.id);
    RETURN NULL;
EXCEPTION WHEN data_corrupted OR feature_not_supported THEN
    RETURN SQLERRM;
END $$;
CREATE FUNCTION pg_temp.holding(path text, kind text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    field text := split_part(path, '=', 1);
    keys text[] := CASE field WHEN 'standing.order.kind' THEN '{standing,order.kind}' ELSE string_to_array(field, '.') END;
    value jsonb := coalesce('{"flag": true, "number": 1, "text": "a", "texts": ["a"]}'::jsonb -> kind, to_jsonb(split_part(path, '=', 2)));
BEGIN
    FOR i IN REVERSE cardinality(keys)..1 LOOP
        value := jsonb_build_object(rtrim(keys[i], '[]'), CASE WHEN keys[i] LIKE '%[]' THEN jsonb_build_array(value) ELSE value END);
    END LOOP;
    RETURN value;
END $$;

-- All that 0.1.0 stored can still be read. extension/store/retired.c says what became of a name.
SELECT count(*) > 300 AS found_the_names FROM released;
SELECT DISTINCT refusal FROM released, pg_temp.refusal(pg_temp.holding(path, kind)) WHERE refusal IS NOT NULL ORDER BY 1;

-- An enum's first name is not stored, so it must stay first.
SELECT path FROM released r JOIN in_use u USING (path) WHERE (r.kind = 'default') <> (u.kind = 'default');

-- Nothing unknown reads as zero.
SELECT pg_temp.refusal(stored::jsonb) FROM unnest(ARRAY[
    '{"state": {"no_such_field": 1}}', '{"event": {"facts": {"checks": [{"format": 1}]}}}', '{"state": {"reason": "no-such-reason"}}',
    '{"state": {"rounds": "three"}}', '{"state": {"head": null}}', '{"event": {"facts": {"checks": [7]}}}', '{"limits": []}',
    '{"format": 99}', '{"state": {"format": 99, "no_such_field": 1}}']) stored;
\set VERBOSITY terse
BEGIN;
UPDATE ship_continuations SET action = 'no_such_action';
SELECT ship_stop(:'id'::uuid);
ROLLBACK;

-- Each stored form bears its number.
SELECT ship_start('acme/app#2') AS other \gset
SELECT state_blob->'format' AS live FROM ship_continuations WHERE intent_id = :'other';
SELECT ship_abort(:'other'::uuid);
SELECT DISTINCT final_state->'format' AS ended, inputs->>'format' AS inputs
FROM ship_intents JOIN ship_iterations ON intent_id = id WHERE id = :'other';

-- A session that cannot be read is damaged, unless a newer ship stored it.
SELECT ship_start('acme/app#3') AS damaged \gset
BEGIN;
SET LOCAL client_min_messages = error;
UPDATE ship_internal.states SET state = state || jsonb_build_object('no_such_field', 1, 'format', CASE intent_id WHEN :'id' THEN 99 ELSE 2 END);
SELECT ship_register(jsonb_build_object('version', extversion)) AS runner FROM pg_extension WHERE extname = 'ship' \gset
SELECT ship_report(array_agg(id), array_agg(lease), array_agg('{}'::text)) FROM ship_claim(:runner, 9, 0) WHERE id = :'id';
UPDATE ship_intents SET deadline_at = now() - interval '1 s';
SELECT FROM ship_internal.tick();
SELECT pr_number, status, detail FROM ship_intents WHERE pr_number <> 2 ORDER BY 1;
SELECT ship_abort(:'id'::uuid);
ROLLBACK;
