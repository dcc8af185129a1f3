\i tests/sql/runner.sql
-- Whatever shape a report has, the backend survives, the report is taken, and the session stays whole.
-- Each round replaces one value somewhere in a real report. The seed is fixed.
SELECT setseed(0.42);
SET client_min_messages = error;
CREATE TABLE play.odd_values AS SELECT value FROM jsonb_array_elements(format(
    '[null, true, 0, -1, 1e30, -1e30, 0.5, 9223372036854775807, "", "x", "9999999999999999999999", "%%s%%n",
      "\ud83d\ude00", [], {}, [null], [[]], {"nodes": null}, {"nodes": [null, 1]}, "%s"]', repeat('y', 70000))::jsonb);

CREATE FUNCTION play.paths(document jsonb) RETURNS SETOF text[] LANGUAGE sql AS $$
    WITH RECURSIVE walk (path, value) AS (
        SELECT '{}'::text[], document
        UNION ALL
        SELECT path || child.key, child.value FROM walk, LATERAL (
            SELECT key, value FROM jsonb_each(CASE jsonb_typeof(walk.value) WHEN 'object' THEN walk.value END)
            UNION ALL
            SELECT (n - 1)::text, value
            FROM jsonb_array_elements(CASE jsonb_typeof(walk.value) WHEN 'array' THEN walk.value END)
                 WITH ORDINALITY e (value, n)) child)
    SELECT path FROM walk WHERE path <> '{}'
$$;

CREATE FUNCTION play.mangled(document jsonb) RETURNS jsonb LANGUAGE sql
RETURN jsonb_set(document, (SELECT path FROM play.paths(document) path ORDER BY random() LIMIT 1),
                 (SELECT value FROM play.odd_values ORDER BY random() LIMIT 1));

-- What a healthy runner would report for each action, on a PR with a red check and a review thread.
CREATE TABLE play.reports (action, report) AS VALUES
    ('probe', play.probe(ARRAY[play.job('test', 'FAILURE', 1), play.job('lint', 'SUCCESS', 2)],
        '{"reviewThreads": {"nodes": [{"id": "T1", "path": "a.c", "line": 3, "comments": {"nodes": [
              {"fullDatabaseId": "5", "body": "Why?", "author": {"login": "ann"}}]}}]}}')),
    ('inspect', play.failure(1, 'FAILED test_sum') || '{"people": {"ann": "write"}, "rules": {"base": [{"type": "x"}]},
        "files": {"ship.yml": "setup: make"}, "pushes": [{"before": "a", "after": "b", "actor": {"type": "Bot"}}]}'),
    ('merge_base', '{"up_to_date": true, "conflicts": []}'),
    ('agent', '{"outcome": "done", "cost_usd": 0.01, "tokens": 9, "commit": "abc", "bundle": "QQ==", "diff": "", "output": "x",
        "harness": "command", "retry_after": 1, "unresolved": [], "refused_hosts": ["a"],
        "result": {"outcome": "no_change", "summary": "s", "replies": [{"thread": "T1", "fixed": true, "body": "b"}]}}'),
    ('push', '{"pushed": true}'),
    ('reply', '{"ids": [1]}');

CREATE FUNCTION play.mangle_session() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    session uuid := ship_start(format('acme/app#%s', nextval('play.numbers')));
    next_report jsonb;
    lease uuid;
    taken int := 0;
BEGIN
    FOR step IN 1..14 LOOP
        DELETE FROM ship_internal.embargoes;
        DELETE FROM ship_internal.memories;
        lease := play.claim(session);
        EXIT WHEN lease IS NULL;
        SELECT jsonb_build_object('result', coalesce(r.report, '{}')) INTO next_report
        FROM ship_continuations c LEFT JOIN play.reports r USING (action) WHERE intent_id = session;
        IF random() < 0.1 THEN
            next_report := '{"error": {"source": "github", "status": 403, "message": "m", "retry_after": 1,
                                       "remaining": 0, "reset": 1, "request": "GET /", "type": "T"}}';
        END IF;
        IF random() < 0.4 THEN
            next_report := play.mangled(next_report);
        END IF;
        ASSERT ship_report(ARRAY[session], ARRAY[lease], ARRAY[next_report::text]) = 1, next_report::text;
        taken := taken + 1;
    END LOOP;
    PERFORM ship_why(session), ship_abort(session);
    RETURN taken;
END $$;

\set ECHO none
SELECT 'DO $$ BEGIN PERFORM play.mangle_session() FROM generate_series(1, 10); END $$' FROM generate_series(1, 25) \gexec
\set ECHO all
SELECT count(*), count(*) FILTER (WHERE detail LIKE '%rows are damaged%'),
       bool_and(spent_usd = (SELECT sum(cost_usd) FROM ship_iterations WHERE intent_id = id))
FROM ship_intents;
-- The mangling reached the agent's results and the replies.
SELECT count(*) FILTER (WHERE kind = 'fix') > 50, count(*) FILTER (WHERE kind = 'feedback') > 10 FROM ship_iterations;
SELECT count(*) FILTER (WHERE differs) FROM ship_intents, ship_replay(id);
