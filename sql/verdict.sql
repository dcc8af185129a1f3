\i tests/sql/runner.sql
SET ship.check_grace = 0;
CREATE FUNCTION play.verdict(VARIADIC results jsonb[]) RETURNS text LANGUAGE sql
RETURN play.answer(play.start(), VARIADIC results);
CREATE FUNCTION play.green(pr jsonb) RETURNS jsonb LANGUAGE sql RETURN play.probe(pr => pr);
\set thread '{"reviewThreads": {"nodes": [{"id": "T1", "comments": {"nodes": [{"fullDatabaseId": "5", "body": "Why?", "author": {"login": "ann"}}]}}]}}'
\set commit '{pullRequest,commits,nodes,0,commit}'

-- First match wins. Each line takes away the cause that decided the line before.
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'FAILURE', 1)], '{"state": "MERGED", "mergeable": "CONFLICTING"}'));
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'FAILURE', 1)], '{"state": "CLOSED", "mergeable": "CONFLICTING"}'));
\set moved 'play.probe(ARRAY[play.job(''a'', ''FAILURE'', 1)], ''{"mergeable": "CONFLICTING"}'', 2)'
SELECT play.verdict(play.probe(ARRAY[play.job('a', NULL, 1)]), :moved, jsonb_build_object('pushes', jsonb_build_array(
    jsonb_build_object('before', play.sha(1), 'after', play.sha(2), 'actor', '{"login": "ann", "type": "User"}'::jsonb))), :moved);
SELECT play.verdict(:moved, '{}', :moved);
\set red 'play.probe(ARRAY[play.job(''test'', ''FAILURE'', 1), play.job(''b'', NULL, 2)], ' :'thread' ')'
SELECT play.verdict(:red, play.failure(1, 'FAILED test_a'), :red, '{"up_to_date": true}', :red);
\set asked 'play.probe(ARRAY[play.job(''b'', NULL, 2)], ' :'thread' ')'
SELECT play.verdict(:asked, '{"people": {"ann": "write"}}', :asked);
SELECT play.verdict(:asked, '{"people": {"ann": "read"}}', :asked);
SELECT play.verdict(replace((:asked)::text, 'Why?', '@ship pause')::jsonb);
SELECT play.verdict(play.green('{"mergeable": "UNKNOWN", "mergeStateStatus": "BEHIND"}'));
\set behind 'play.green(''{"mergeStateStatus": "BEHIND", "reviewDecision": "REVIEW_REQUIRED"}'')'
SELECT play.verdict(:behind, '{}', :behind);
SELECT play.verdict(play.green('{"mergeStateStatus": "BLOCKED", "reviewDecision": "REVIEW_REQUIRED"}'));
SELECT play.verdict(play.green('{}'));

-- Skipped and neutral pass, and only the newest attempt and the newest run count.
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'SKIPPED', 1), play.job('b', 'NEUTRAL', 2)]));
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'SUCCESS', 2, 9), play.job('a', 'FAILURE', 1, 9)]));
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'FAILURE', 1, 8, 3), play.job('a', 'SUCCESS', 2, 9, 3)]));
-- But an older success, a later run that was skipped, or another workflow's job hides nothing.
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'SUCCESS', 1, 8, 3), play.job('a', NULL, 2, 9, 3)]));
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'FAILURE', 1, 8, 3), play.job('a', 'SKIPPED', 2, 9, 3)]));
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'FAILURE', 1), play.job('a', 'SUCCESS', 2)]));

-- An unknown value or a partial reply is never ready.
SELECT play.verdict(play.probe(ARRAY[play.job('a', 'BRAND_NEW', 1)]));
SELECT play.verdict(play.probe(ARRAY['{"__typename": "StatusContext", "context": "a", "state": "BRAND_NEW"}'::jsonb]));
SELECT play.verdict(play.green(jsonb_build_object(field, 'BRAND_NEW')))
FROM unnest('{state,mergeable,mergeStateStatus,reviewDecision}'::text[]) field;
SELECT play.verdict(play.green(jsonb_build_object(field, NULL)))
FROM unnest('{commits,baseRef,reviewThreads,latestOpinionatedReviews,headRefOid}'::text[]) field;
SELECT play.verdict(jsonb_set(play.probe(), :'commit'::text[] || '{statusCheckRollup,contexts,pageInfo}', '{"hasNextPage": true}'));
SELECT play.verdict(jsonb_set(play.probe(), :'commit'::text[] || '{checkSuites,nodes,0}', 'null'));
SELECT play.verdict(jsonb_set(play.probe(), :'commit'::text[] || '{oid}', '"older"'));
SELECT play.verdict(play.probe() || '{"errors": [{"message": "Timeout on a field"}]}');
SELECT play.verdict('{}');

-- A run that is still going holds it back, though every check so far has passed.
SELECT play.verdict(jsonb_set(play.probe(), :'commit'::text[] || '{checkSuites,nodes,0,status}', '"QUEUED"'));
-- An app's idle suite does not.
SELECT play.verdict(jsonb_insert(play.probe(), :'commit'::text[] || '{checkSuites,nodes,0}', '{"status": "QUEUED", "app": {"slug": "idle"}}'));

-- Required checks must report, under protection or a ruleset, and from the app that is named.
SELECT play.verdict(jsonb_set(play.probe(), '{pullRequest,baseRef,refUpdateRule}', '{"requiredStatusCheckContexts": ["test", "e2e"]}'));
SELECT play.verdict(jsonb_set(play.probe(), '{pullRequest,baseRef,rules,nodes}',
    '[{"parameters": {"requiredStatusChecks": [{"context": "test", "integrationId": 1}]}}]'));
SELECT play.verdict(jsonb_set(play.probe(), '{pullRequest,baseRef,rules,nodes}', '[{"parameters": {"requiredApprovingReviewCount": 1}}]'));

-- An App that GitHub hides stops nothing, hides no other error, and is not taken for another.
CREATE FUNCTION play.by_hidden_app(conclusion text, id bigint) RETURNS jsonb LANGUAGE sql
RETURN play.job('scan', conclusion, id) || jsonb_build_object('checkSuite', jsonb_build_object('databaseId', id, 'app', NULL));
\set hidden '{"type": "FORBIDDEN", "path": ["repository", "pullRequest", "checkSuite", "app"]}'
SELECT play.verdict(jsonb_set(play.probe(ARRAY[play.by_hidden_app('SUCCESS', 1)]), '{pullRequest,baseRef,rules,nodes}',
    '[{"parameters": {"requiredStatusChecks": [{"context": "scan", "integrationId": 1}]}}]') || jsonb_build_object('errors', ARRAY[:'hidden'::jsonb]));
SELECT play.verdict(play.probe() || jsonb_build_object('errors', ARRAY[:'hidden'::jsonb, '{"message": "Timeout on a field"}']));
SELECT play.verdict(play.probe(ARRAY[play.by_hidden_app('FAILURE', 1), play.by_hidden_app('SUCCESS', 2)]));

-- A plan without rulesets has none to miss. Any other refusal to show them ends the session.
SELECT play.verdict(jsonb_set(play.probe(), '{pullRequest,baseRef,rules}', 'null') || jsonb_build_object('errors', ARRAY[
    '{"type": "FORBIDDEN", "path": ["repository", "pullRequest", "baseRef", "rules"]}' || jsonb_build_object('message', said)]))
FROM unnest(ARRAY['Upgrade to GitHub Pro or make this repository public.', 'Resource not accessible.']) said;

-- A setting can ignore an optional check, which is then named, but never a required one.
SET ship.ignored_checks = ' lint , Cover* ';
SELECT play.start() AS id \gset
\set optional 'play.probe(ARRAY[play.job(''test'', ''SUCCESS'', 1), play.job(''coverage'', ''FAILURE'', 2)], ''{"mergeStateStatus": "UNSTABLE"}'')'
SELECT play.answer(:'id', :optional);
SELECT notes FROM ship_intents WHERE id = :'id';
SELECT play.verdict(jsonb_set(:optional, '{pullRequest,baseRef,refUpdateRule}', '{"requiredStatusCheckContexts": ["coverage"]}'));

-- No checks is ready only where nothing shows that there is CI.
SELECT play.verdict(play.probe('{}'), '{"survey": {"head_workflows": [{"name": "ci.yml"}]}}', play.probe('{}'));
SELECT play.verdict(play.probe('{}'), '{"survey": {"root": ["Jenkinsfile"]}}', play.probe('{}'));
SELECT play.verdict(play.probe('{}'), '{"survey": null}', play.probe('{}'));
SELECT play.verdict(play.probe('{}'), '{"survey": {"root": ["README"]}}', play.probe('{}'));

-- GitHub must agree.
SELECT play.verdict(play.green('{"mergeStateStatus": "UNSTABLE"}'));
\set blocked 'play.green(''{"mergeStateStatus": "BLOCKED"}'')'
SELECT play.verdict(:blocked, '{}', :blocked);
SELECT play.verdict(:blocked, '{"rules": {"base": [{"type": "required_signatures"}]}}', :blocked);

-- When a person ends a draft, the checks that skipped it get time to start.
SET ship.check_grace = '30s';
SELECT play.start() AS id, ARRAY[play.job('test', 'SKIPPED', 1)] AS skipped \gset
SELECT play.answer(:'id', play.probe(:'skipped', '{"mergeable": "UNKNOWN"}'), play.probe(:'skipped', '{"isDraft": true}'));
SELECT play.answer(:'id', play.probe(:'skipped'));
SELECT play.age(:'id', '{on_head,undrafted_at}', '31s');
SELECT play.answer(:'id', play.probe(:'skipped'));
-- So they do when it ended before the first look.
SELECT ago, play.verdict(play.probe(:'skipped', jsonb_build_object('timelineItems', jsonb_build_object('nodes',
    jsonb_build_array(jsonb_build_object('createdAt', (now() - ago * interval '1 s') AT TIME ZONE 'UTC'))))))
FROM unnest('{1, 31}'::int[]) ago;
SET ship.check_grace = 0;

-- Refusals.
SELECT play.verdict(play.green('{"headRefName": "main", "baseRefName": "stable"}'));
SET ship.forbidden_target_branches = 'release/*';
SELECT play.verdict(play.green('{"baseRefName": "release/1.2"}'));

-- A probe that finds nothing new adds no row, and waiting uses no round.
SELECT play.start() AS id \gset
SELECT DISTINCT play.answer(:'id', play.probe(ARRAY[play.job('a', NULL, 1)]), '{"unchanged": true}') FROM generate_series(1, 5);
SELECT kind, verdict_json->>'kind' FROM ship_iterations WHERE intent_id = :'id' ORDER BY iteration_n;
SELECT rounds, wait_for, wake_at > now() FROM ship_intents JOIN ship_continuations ON intent_id = id WHERE id = :'id';

SELECT count(*) > 100, count(*) FILTER (WHERE differs) FROM ship_intents, ship_replay(id);
