-- Installs 0.1.0 with the rows that record.mjs stored, as if it had stopped :age ago.
\set ECHO none
SET client_min_messages = warning;
CREATE EXTENSION ship VERSION '0.1.0';
\set dump `gzip -dc tests/upgrade/0.1.0.sql.gz`

-- A time is a timestamp's text, or Unix milliseconds inside JSON.
CREATE FUNCTION pg_temp.load(dump text, age interval) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    a_time constant text := '\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d|\m1\d{12}\M';
    seconds bigint := extract(epoch FROM now() - age) - substring(dump, 'Taken at (\d+)')::bigint / 1000;
BEGIN
    EXECUTE (
        SELECT string_agg(piece || CASE
            WHEN hit IS NULL THEN ''
            WHEN hit[1] ~ '^\d+$' THEN (hit[1]::bigint + 1000 * seconds)::text
            ELSE overlay(to_char(hit[1]::timestamp + seconds * interval '1 s', 'YYYY-MM-DD HH24:MI:SS')
                         PLACING substr(hit[1], 11, 1) FROM 11) END, '' ORDER BY n)
        FROM ROWS FROM (regexp_split_to_table(dump, a_time), regexp_matches(dump, a_time, 'g'))
            WITH ORDINALITY parts (piece, hit, n));
END $$;
SELECT pg_temp.load(:'dump', :'age') \gset
RESET client_min_messages;
\set ECHO all
