-- Late and half-hidden words, and half-started CI, that must not be merged over.
\i tests/sql/runner.sql
SET ship.check_grace = 0;
CREATE FUNCTION play.said(id int, login text, body text, more jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('fullDatabaseId', id::text, 'body', body, 'createdAt', '2001-01-01T00:00:00Z',
                          'author', jsonb_build_object('login', login), 'viewerDidAuthor', login = 'ship') || more;
CREATE FUNCTION play.listing(list text, VARIADIC nodes jsonb[]) RETURNS jsonb LANGUAGE sql
RETURN play.probe(pr => jsonb_build_object(list, jsonb_build_object('nodes', nodes)));
\set writer '''{"people": {"ann": "write"}}'''
\set edited '''{"lastEditedAt": "2001-01-02T00:00:00Z"}'''

-- An answered comment stays answered, until it is edited. The answer to the edit has its own marker.
SELECT play.answer(play.start(), heard, :writer, heard) FROM (VALUES
    (play.listing('comments', play.said(5, 'ann', 'Rename it.'), play.said(6, 'ship', E'No.\n<!-- ship:reply:5 -->'))),
    (play.listing('comments', play.said(5, 'ann', 'It also leaks.', :edited), play.said(6, 'ship', E'No.\n<!-- ship:reply:5 -->'))),
    (play.listing('comments', play.said(5, 'ann', 'It also leaks.', :edited),
                  play.said(6, 'ship', E'No.\n<!-- ship:reply:5:978393600000 -->')))) cases (heard);

-- A hold that has the last word in a resolved thread stands, but a stranger's does not.
SELECT login, play.start() AS id, play.listing('reviewThreads', jsonb_build_object('id', 'T1', 'isResolved', true, 'comments',
    jsonb_build_object('nodes', ARRAY[play.said(5, 'ann', 'Why?'), play.said(6, login, 'Do not merge: this drops a table.')]))) AS heard
INTO TEMP holds FROM unnest('{ann,rita}'::text[]) login;
SELECT count(play.answer(id, heard, :writer, heard)) FROM holds;
SELECT login, notes FROM holds JOIN ship_intents USING (id) ORDER BY 1;

-- A bot that is asked long after the push still gets its time.
SET ship.review_bots = 'critic[bot]';
SELECT play.answer(play.start(), play.listing('reviewRequests', '{"requestedReviewer": {"login": "critic"}}'::jsonb));
RESET ship.review_bots;

-- The push's run does not stand in for the pull request's, which may have other jobs.
SELECT jsonb_build_array(jsonb_build_object('name', 'ci.yml', 'text',
    E'on: [push, pull_request]\njobs:\n  test:\n    steps: [{uses: actions/checkout@v4}, {run: make test}]')) AS files \gset
SELECT event, play.answer(play.start(), seen, jsonb_build_object('survey',
    jsonb_build_object('head_workflows', :'files'::jsonb, 'base_workflows', :'files'::jsonb)), seen)
FROM unnest('{push,pull_request}'::text[]) event, LATERAL (SELECT replace(play.probe()::text, 'pull_request', event)::jsonb) p (seen);

-- Workflows, each with one test job under a condition, and checks that belong to them.
CREATE FUNCTION play.survey(condition text, VARIADIC names text[]) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_build_object('survey', jsonb_build_object('head_workflows', files, 'base_workflows', files))
        FROM (SELECT jsonb_agg(jsonb_build_object('name', name, 'text', format(
            E'on: pull_request\njobs:\n  test:\n    if: %s\n    steps: [{uses: actions/checkout@v4}, {run: make test}]\n'
            '  alarm:\n    if: failure()\n    steps: [{run: exit 1}]', condition))) FROM unnest(names) name) listed (files));

-- A label starts a run that skips the test which failed, so the failure stands. A job that only
-- raises the alarm is rightly skipped by the run that passes.
SELECT job, play.answer(play.start(), seen, play.survey($$github.event.action != 'labeled'$$, 'ci.yml'), seen)
FROM unnest('{test,alarm}'::text[]) job, play.probe(ARRAY[
    play.job(job, 'FAILURE', 1, 1, 9), play.job(job, 'SKIPPED', 2, 2, 9), play.job('lint', 'SUCCESS', 3, 2, 9)]) seen;

-- A job that was skipped for the draft is not excused by its namesake in another workflow.
SELECT play.answer(play.start(), seen, play.survey('github.event.pull_request.draft == false', 'ci.yml', 'docs.yml'), seen)
FROM play.probe(ARRAY[play.job('test', 'SKIPPED', 1), replace(play.job('test', 'SUCCESS', 2)::text, 'ci.yml', 'docs.yml')::jsonb],
                '{"timelineItems": {"nodes": [{"createdAt": "2001-01-01T00:00:00Z"}]}}') seen;

-- Only its author's own later words lift a hold: not an edit of older ones, ship's under the same
-- login, or a review that has not been sent.
\set hold 'play.said(5, ''ann'', ''Do not merge yet.'')'
SELECT what, play.start() AS id, jsonb_set(play.listing('comments', :hold), ARRAY['pullRequest', list, 'nodes', '9'],
    play.said(6, 'ann', 'OK to merge now.', more)) AS heard
INTO TEMP releases FROM (VALUES
    ('later', 'comments', '{}'::jsonb),
    ('older, edited', 'comments', :edited::jsonb || '{"createdAt": "2000-06-01T00:00:00Z"}'),
    ('ship''s', 'comments', '{"viewerDidAuthor": true, "body": "OK to merge now.\n<!-- ship:reply:5 -->"}'),
    ('unsent', 'reviews', '{"state": "PENDING"}')) cases (what, list, more);
SELECT count(play.answer(id, jsonb_set(heard, '{pullRequest,author}', '{"login": "ann"}'))) FROM releases;
SELECT what, notes FROM releases JOIN ship_intents USING (id) ORDER BY 1;

-- Ready says when the base is the branch of a pull request that has ended.
SELECT play.start() AS id \gset
SELECT play.answer(:'id', play.probe(pr => '{"baseRefName": "parent", "baseRef": {"target": {"oid": "base"},
    "associatedPullRequests": {"nodes": [{"number": 7, "state": "CLOSED", "headRefOid": "base"}]}}}'));
SELECT notes FROM ship_intents WHERE id = :'id';

-- A waived check is no ground for a merge, and is owed again once it has come back.
CREATE FUNCTION play.waive(session uuid) RETURNS uuid LANGUAGE sql BEGIN ATOMIC
    UPDATE ship_internal.states SET state = state || '{"owed": {"checks": ["jenkins"], "waived": ["jenkins"]}}'
    WHERE intent_id = session RETURNING intent_id;
END;
SELECT play.waive(play.start()) AS id \gset
UPDATE ship_intents SET options = '{"autoMerge": true}' WHERE id = :'id';
SELECT play.answer(:'id', play.probe());
SELECT notes FROM ship_intents WHERE id = :'id';
SELECT play.answer(play.waive(play.start()),
    play.probe(ARRAY[play.job('test', 'SUCCESS', 1), '{"__typename": "StatusContext", "context": "jenkins", "state": "PENDING"}']),
    play.probe());

-- Nor is a test that ran on the author's commit, and was skipped on a bot's.
SELECT play.start() AS id, play.probe(ARRAY[play.job('test', 'SKIPPED', 3, 3), play.job('lint', 'SUCCESS', 4, 3)], head => 2) AS seen \gset
UPDATE ship_intents SET options = '{"autoMerge": true}' WHERE id = :'id';
SELECT play.answer(:'id', play.probe(ARRAY[play.job('test', 'SUCCESS', 1, 1), play.job('lint', NULL, 2, 1)]));
SELECT ship_stop(:'id'::uuid), ship_resume(:'id'::uuid);
SELECT play.answer(:'id', :'seen', play.survey($$github.actor != 'ship'$$, 'ci.yml'), :'seen');
SELECT notes FROM ship_intents WHERE id = :'id';

-- What a mission changed in the tests still needs approval when a plain session takes its pull request.
SELECT ship_mission('acme/app#1') AS id \gset
UPDATE ship_intents SET pr_number = 2 WHERE id = :'id';
UPDATE ship_internal.states SET state = state || '{"guarded": {"files": ["test.sh"]}}' WHERE intent_id = :'id';
SELECT ship_abort(:'id'::uuid) IS NULL;
SELECT ship_start('acme/app#2') AS id \gset
SELECT state_blob #> '{guarded,files}' FROM ship_continuations WHERE intent_id = :'id';
