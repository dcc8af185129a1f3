-- ALTER EXTENSION ship UPDATE. sql/upgrade/README.md says what to do when this test fails.
\i tests/upgrade/schema.sql
CREATE TEMP TABLE fresh AS TABLE schema_facts;
SELECT count(*) > 500 AS found_the_schema FROM fresh;

DROP EXTENSION ship;
CREATE EXTENSION ship VERSION '0.1.0';
ALTER EXTENSION ship UPDATE;

(SELECT 'only when fresh' AS found, * FROM (TABLE fresh EXCEPT TABLE schema_facts) f)
UNION ALL (SELECT 'only when upgraded', * FROM (TABLE schema_facts EXCEPT TABLE fresh) u) ORDER BY 2, 3, 1;
