-- A report is read as the server reads JSON: its escapes, its errors and its limit on nesting.
\pset format unaligned

CREATE FUNCTION decided(report text) RETURNS text LANGUAGE sql
RETURN ship_rehearse('acme/widgets#1', '{}', report, false)->>'detail';

SELECT decided('{"error": {"source": "github", "status": 403, "retry_after": 120}}');
SELECT decided('{"\u0065rror": {"message": "first", "message": "\ud83d\ude00 é"}}');

\set VERBOSITY terse
SELECT decided('{"error": ');
SELECT decided(repeat('[', 1000000));
