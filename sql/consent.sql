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
