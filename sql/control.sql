\i tests/sql/runner.sql
-- Any spelling of a pull request names one session.
SELECT ship_start('Acme/App#12') AS id \gset
SELECT ship_start(ref) = :'id' AND ship_id(ref) = :'id'
FROM unnest(ARRAY['acme/app#12', E' https://github.com/ACME/app/pull/12/files?w=1#diff-1\r\n']) ref;
SELECT owner, repo, pr_number, status, spent_usd, created_by_user = session_user,
       round(extract(epoch FROM deadline_at - created_at) / 3600) FROM ship_intents;
SELECT count(*) FROM ship_continuations;

-- The database itself refuses a second live session.
\set VERBOSITY sqlstate
INSERT INTO ship_intents (owner, repo, pr_number, deadline_at) VALUES ('acme', 'app', 12, now());
\set VERBOSITY default

-- A deadline is kept, or clamped with a notice that also stays on the session.
SELECT ship_start('acme/app#13', '2 hours') AS short, ship_start('acme/app#14', '1000 years') AS long \gset
SELECT round(extract(epoch FROM deadline_at - created_at) / 3600), warnings
FROM ship_intents WHERE id IN (:'short', :'long') ORDER BY pr_number;

-- Repeating a command is harmless, and adds no history.
SELECT ship_resume(:'id'), ship_stop(:'id'), ship_stop(:'id');
SELECT ship_instruct(:'id', 'Rename the flag.');
SELECT ship_resume(:'id'), ship_resume(:'id'), ship_abort(:'id'), ship_abort(:'id'), ship_stop(:'id');
SELECT iteration_n, kind, verdict_json->>'kind', actor = session_user
FROM ship_iterations WHERE intent_id = :'id' ORDER BY 1;
SELECT status, terminal_blocker_category, terminated_at IS NOT NULL, notes FROM ship_intents WHERE id = :'id';
SELECT count(*) FROM ship_continuations WHERE intent_id = :'id';

-- After the end, a start makes a new session, and ship_id gives the newest.
SELECT ship_start('acme/app#12') AS again \gset
SELECT :'again' <> :'id', ship_id('acme/app#12') = :'again';

-- Every refusal has a SQLSTATE and a hint.
CREATE FUNCTION play.refusal(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'accepted';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN format(E'%s %s\n      %s', SQLSTATE, SQLERRM, left(hint, 90));
END $$;
SELECT play.refusal('SELECT ' || call) FROM unnest(ARRAY[
    $$ship_start('acme/app')$$, $$ship_start(NULL)$$, $$ship_start('acme/app#15', '-1 hour')$$,
    $$ship_start('https://github.com/acme/app/issues/3')$$,
    $$ship_mission('https://github.com/acme/app/pull/3')$$,
    $$ship_mission('acme/app#3', '{"autoMerge": "perhaps"}')$$, $$ship_mission('acme/app#3', '[1]')$$,
    $$ship_id('acme/app#999')$$, $$ship_stop(NULL)$$,
    $$ship_stop('00000000-0000-0000-0000-000000000000')$$,
    format('ship_resume(%L)', :'id'), format($$ship_instruct(%L, 'x')$$, :'id'),
    format($$ship_override(%L, '{}')$$, :'id'),
    format($$ship_instruct(%L, ' ')$$, :'again'), format($$ship_instruct(%L, repeat('x', 70000))$$, :'again'),
    format($$ship_replay(%L, '{"max_spend": 1}')$$, :'again'),
    format($$ship_replay(%L, '{"max_spend_usd": "a lot"}')$$, :'again'),
    $$ship_register('{"version": "0.0.1"}')$$, $$ship_claim(-1, 1, 1)$$,
    $$ship_report(ARRAY[gen_random_uuid()], '{}', '{}')$$]) call;

-- Overrides merge per role and per field over ship.yml, and null gives a field back.
SELECT ship_mission('acme/app#20', '{"agents": {"builder": {"model": "big"}}}') AS mission \gset
SELECT play.answer(:'mission', jsonb_build_object('files', jsonb_build_object('ship.yml',
    E'agents:\n  planner: {checkpoint: yes, model: small}\n  qa: {checkpoint: true}\nautomerg: true\n')));
SELECT unnest(warnings) FROM ship_intents WHERE id = :'mission';
SELECT ship_override(:'mission', '{"reviewer": {"checkpoint": true}, "planner": {"model": "huge"}}');
SELECT ship_override(:'mission', '{"planner": {"model": null}, "builder": {"harness": "codex"}}');

-- An invalid ship.yml stops the start, with line and cause.
SELECT play.answer(ship_mission('acme/app#21'), jsonb_build_object('files',
    jsonb_build_object('ship.yml', E'agents:\n  planner:\n    checkpoint: maybe\n')));

SELECT * FROM ship_internal.transitions();
