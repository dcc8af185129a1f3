-- Reports have a parser of their own. It must agree with the server's on what is JSON, and on what it says.
\pset format unaligned

CREATE FUNCTION outcome(query text, argument text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    answer text;
BEGIN
    EXECUTE query INTO answer USING argument;
    RETURN answer;
EXCEPTION WHEN data_exception THEN
    RETURN 'refused';
END $$;

CREATE FUNCTION decided(report text) RETURNS text LANGUAGE sql
RETURN ship_rehearse('acme/widgets#1', '{}', report, false)->>'detail';

CREATE TABLE seeds (report text);
INSERT INTO seeds VALUES
    ('{"error": {"source": "github", "status": 403, "retry_after": 120, "message": "first", "message": "a \"b\" \u00e9\n"}}'),
    ('{"a": [true, false, null, -0.5e3, 0, 12345678901234567890, [], {}], "\u0065rror": {"message": "\ud83d\ude00 é"}}');

-- Each seed, cut short at each place, and with each character dropped, replaced or added.
CREATE TABLE cases AS
SELECT left(report, at) || insertion || substr(report, at + skipped) AS report
FROM seeds, generate_series(0, length(report)) at, unnest('{1,2,1000}'::int[]) skipped,
    unnest(ARRAY['', '"', '\', ',', '}', ']', '0', '.', E'\t']) insertion;

SELECT count(*) FILTER (WHERE theirs = 'refused') > 1000 AS many_refused,
       count(DISTINCT theirs) > 20 AS many_answers,
       min(report) FILTER (WHERE ours IS DISTINCT FROM theirs) AS disagreement
FROM (SELECT report, outcome('SELECT decided($1)', report) AS ours,
             outcome('SELECT decided($1::jsonb::text)', report) AS theirs FROM cases OFFSET 0) both_ways;

SELECT decided(report) FROM seeds;

\set VERBOSITY terse
SELECT decided(repeat('[', 1000000));
