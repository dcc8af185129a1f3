\i tests/sql/runner.sql
\set commit '{pullRequest,commits,nodes,0,commit}'
\set red 'play.probe(ARRAY[play.job(''test'', ''FAILURE'', 1)])'
SELECT jsonb_build_object('outcome', 'done', 'commit', play.sha(2), 'result',
                          '{"outcome": "changed", "summary": "Done.", "replies": [{"thread": "T1", "fixed": true}]}'::jsonb) AS fix \gset
CREATE FUNCTION play.push(before int, after int, login text, type text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('before', play.sha(before), 'after', play.sha(after),
                          'actor', jsonb_build_object('login', login, 'type', type));
CREATE FUNCTION play.remark(id int, state text DEFAULT 'SUBMITTED') RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('fullDatabaseId', id, 'state', state, 'body', 'Why?', 'author', '{"login": "ann"}'::jsonb);
CREATE FUNCTION play.threads(count int, VARIADIC remarks jsonb[]) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('reviewThreads', jsonb_build_object('nodes', ARRAY(
    SELECT jsonb_build_object('id', 'T' || n, 'comments', jsonb_build_object('nodes', remarks))
    FROM generate_series(1, count) n)));

-- One quick check is not all of them, on a pull request that has just been opened.
SELECT play.answer(play.start(), play.probe(pr => jsonb_build_object(
    'createdAt', to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'))));
-- Nor after a conflict, during which no workflow ran.
SELECT play.probe(pr => '{"mergeable": "CONFLICTING"}') AS conflict \gset
SELECT play.answer(play.start(), :'conflict', '{}', :'conflict', jsonb_build_object('commit', play.sha(2)),
                   :'conflict', '{"pushed": true}', play.probe(head => 2));
-- As many as a settled head had are enough.
SELECT play.answer(play.start_failing('FAILED test_a'), :'fix', :red, '{"pushed": true}', play.probe(head => 2));

-- Each move of the base makes mergeability unknown for a moment. Yesterday's moment does not count.
SELECT play.start() AS id, play.probe(pr => '{"mergeable": "UNKNOWN"}') AS unknown \gset
SELECT play.answer(:'id', :'unknown', play.probe(pr => '{"reviewDecision": "REVIEW_REQUIRED"}'));
SELECT play.age(:'id', '{on_head,waiting_since}', '1 day');
SELECT play.answer(:'id', :'unknown');
SELECT play.age(:'id', '{on_head,waiting_since}', '1 day');
SELECT play.answer(:'id', :'unknown');

-- While the record of pushes lags, the author's old push is not taken for a new one.
SELECT play.start_failing('FAILED test_b') AS id \gset
SELECT play.answer(:'id', :'fix', :red, '{"pushed": true}');
SELECT play.age(:'id', '{on_head,since}', '1 min');
SELECT play.answer(:'id', :red, jsonb_build_object('pushes', ARRAY[play.push(0, 1, 'ann', 'User')]), :red);

-- A bot's push that starts no workflow does not make a failure go away.
SELECT play.start_failing('FAILED test_d') AS id, play.probe(ARRAY[play.job('cla', 'SUCCESS', 3)], head => 2) AS partial \gset
SELECT play.answer(:'id', '{"outcome": "cancelled"}', :'partial',
                   jsonb_build_object('pushes', ARRAY[play.push(1, 2, 'tidy[bot]', 'Bot')]), :'partial');

-- Someone takes a mission's branch before its first push.
SELECT ship_mission('acme/app#7') AS id, '{"repository": {"defaultBranchRef": {"name": "main", "target": {"oid": "base"}}},
                                           "issue": {"state": "OPEN", "comments": {"nodes": []}}}' AS ticket \gset
SELECT play.answer(:'id', '{}', :'ticket', '{"outcome": "done", "result": {"outcome": "planned", "summary": "Done.", "plan": "Do it."}}',
                   :'ticket', '{}', :'ticket', :'fix', :'ticket', '{"moved": true}');

-- A branch that has moved, under a pull request that never shows it, is handed back.
SELECT play.start_failing('FAILED test_c') AS id \gset
SELECT play.answer(:'id', :'fix', :red, '{"moved": true}');
SELECT play.age(:'id', '{on_head,waiting_since}', '11 min');
SELECT play.answer(:'id', :red, '{"moved": true}');

-- A thread in which someone wrote while the agent ran stays open, and gets its next answer.
SELECT play.start() AS id, play.probe(pr => play.threads(1, play.remark(5))) AS asked,
       play.threads(1, play.remark(5), play.remark(6)) AS more \gset
SELECT play.answer(:'id', :'asked', '{"people": {"ann": "write"}}', :'asked', :'fix', :'asked', '{"pushed": true}',
                   play.probe(pr => :'more', head => 2));
SELECT args #> '{replies,0,resolve}' FROM ship_continuations WHERE intent_id = :'id';
SELECT play.answer(:'id', '{}', play.probe(pr => :'more', head => 2));

-- A review that is still being written is not feedback.
SELECT play.answer(play.start(), play.probe(pr => play.threads(1, play.remark(5, 'PENDING'))));

-- Two hundred threads take several rounds, so that no prompt is huge.
SELECT play.probe(pr => play.threads(200, play.remark(5))) AS asked \gset
SELECT play.answer(play.start(), :'asked', '{"people": {"ann": "write"}}', :'asked');
-- Each reply is a review too, so the objector's is no longer among the last hundred.
SELECT play.answer(play.start(), play.probe(pr =>
    '{"latestOpinionatedReviews": {"nodes": [{"state": "CHANGES_REQUESTED", "author": {"login": "ann"}}]}}'));

-- A review bot's time starts again when the draft ends.
SET ship.review_bots = 'critic';
SET ship.check_grace = 0;
SELECT play.answer(play.start(), play.probe(pr => '{"isDraft": true}'), '{}',
                   play.probe(pr => '{"comments": {"nodes": [{"body": "Reviewing.", "author": {"__typename": "Bot", "login": "critic"}}]}}'));
