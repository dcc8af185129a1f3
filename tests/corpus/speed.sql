-- How fast ship_read_log reads ordinary and awkward logs, in MB/s: the best of three.
CREATE FUNCTION pg_temp.speed(sample bytea, size int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    log bytea := (SELECT substr(string_agg(sample, ''), 1, size) FROM generate_series(0, size / length(sample)));
    began timestamptz;
    best interval;
BEGIN
    FOR attempt IN 1..3 LOOP
        began := clock_timestamp();
        PERFORM ship_read_log(log);
        best := least(best, clock_timestamp() - began);
    END LOOP;
    RETURN size / 1e6 / extract(epoch FROM best);
END $$;

WITH forms(log, line) AS (VALUES
    ('passing tests', E'2026-01-02T03:04:05.1234567Z \033[32mPASS\033[0m cart::adds_item_%s (0.01s)\n'),
    ('every line a failed test', E'2026-01-02T03:04:05.1234567Z FAILED a.py::test_%s - AssertionError: bad\n'),
    ('every line a compiler error', E'2026-01-02T03:04:05.1234567Z src/a.c:%s:1: error: unknown type name\n'),
    ('every line a 12-byte error', E'error: %s\n'),
    ('one line', 'error %s ')
), samples AS (
    SELECT log, convert_to(string_agg(format(line, n), ''), 'UTF8') AS sample
    FROM forms, generate_series(1, 9999) n GROUP BY log
    UNION ALL
    SELECT 'random bytes', string_agg(sha256(int4send(n)), '') FROM generate_series(1, 30000) n
)
SELECT log, pg_temp.speed(sample, 1000000) AS "1 MB", pg_temp.speed(sample, 50000000) AS "50 MB"
FROM samples ORDER BY log;

-- How long a read goes on after its time is up. The goal is under 100 ms.
CREATE FUNCTION pg_temp.overrun() RETURNS interval LANGUAGE plpgsql AS $$
DECLARE
    log bytea := convert_to(repeat(E'error: a\nerror: b\n', 10000000), 'UTF8');
BEGIN
    LOOP
        PERFORM ship_read_log(log);
    END LOOP;
EXCEPTION WHEN query_canceled THEN
    RETURN clock_timestamp() - statement_timestamp() - '2 s';
END $$;

SET statement_timeout = '2s';
SELECT pg_temp.overrun() AS "time to cancel";
