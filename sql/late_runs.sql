\i tests/sql/runner.sql
\set red 'play.probe(ARRAY[play.job(''test'', ''FAILURE'', 1)])'
CREATE FUNCTION play.finish(session uuid, lease uuid) RETURNS int LANGUAGE sql
RETURN ship_report(ARRAY[session], ARRAY[lease], ARRAY['{"result": {"outcome": "done", "cost_usd": 8, "commit": "abc",
    "bundle": "QQ==", "diff": "", "result": {"outcome": "changed", "summary": "Mended."}}}']);
CREATE VIEW play.runs AS
    SELECT intent_id, verdict_json->>'kind' AS verdict, trim_scale(cost_usd) AS usd FROM ship_iterations WHERE kind = 'fix' ORDER BY iteration_n;

-- Four sessions lose their running agents.
SELECT play.start_failing('FAILED test_one - assert 1 == 2') AS idle \gset
SELECT play.start_failing('FAILED test_two - assert 1 == 2') AS replaced \gset
SELECT play.start_failing('FAILED test_three - assert 1 == 2') AS overtaken \gset
SELECT play.start_failing('FAILED test_four - assert 1 == 2') AS instructed \gset
SELECT play.claim(:'idle') AS idle_lease, play.claim(:'replaced') AS replaced_lease,
       play.claim(:'overtaken') AS overtaken_lease, play.claim(:'instructed') AS instructed_lease \gset
UPDATE ship_continuations SET lease_until = '2000-01-01';
SELECT ship_internal.wake_worker(now());
SELECT play.await('NOT EXISTS (SELECT FROM ship_continuations WHERE lease IS NOT NULL)');

-- The late report is taken once, and its commit is pushed.
SELECT play.finish(:'idle', :'idle_lease') FROM generate_series(1, 2);
SELECT play.answer(:'idle', :red);
SELECT verdict, usd FROM play.runs WHERE intent_id = :'idle';
SELECT rounds, trim_scale(spent_usd) FROM ship_intents WHERE id = :'idle';

-- It stops the agent that took its place.
SELECT play.answer(:'replaced', :red);
SELECT play.claim(:'replaced') AS second_lease \gset
SELECT play.finish(:'replaced', :'replaced_lease');
SELECT cardinality(ship_heartbeat(id, ARRAY[:'replaced'::uuid], ARRAY[:'second_lease'::uuid])) FROM play.runner;
SELECT play.answer(:'replaced', :red);
SELECT verdict, usd FROM play.runs WHERE intent_id = :'replaced';

-- After another run or an instruction, it is only charged.
SELECT play.answer(:'overtaken', :red, '{"outcome": "failed", "cost_usd": 2}');
SELECT ship_instruct(:'instructed', 'Do it another way.');
SELECT play.finish(:'overtaken', :'overtaken_lease'), play.finish(:'instructed', :'instructed_lease');
SELECT verdict, usd FROM play.runs WHERE intent_id IN (:'overtaken', :'instructed');

SELECT bool_and(spent_usd = (SELECT sum(cost_usd) FROM ship_iterations WHERE intent_id = id)) FROM ship_intents;
SELECT count(*) FROM ship_intents, ship_replay(id) WHERE differs;

-- A run that is cut short leaves its edits for the next.
SELECT play.start_failing('FAILED test_five - assert 1 == 2') AS id \gset
SELECT play.answer(:'id', '{"outcome": "timeout", "cost_usd": 1, "diff": "+half of the fix"}', :red);
SELECT args->>'prompt' ~ 'Work that was interrupted.*half of the fix' FROM ship_continuations WHERE intent_id = :'id';
