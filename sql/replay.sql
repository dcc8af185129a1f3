-- A long history of large decisions is replayed one at a time.
SELECT ship_start('acme/app#1') AS id \gset
WITH large AS MATERIALIZED (
    SELECT json_build_object('event', json_build_object('kind', 'stop', 'facts', json_build_object('checks',
        json_agg(json_build_object('name', 'test ' || n, 'id', n, 'run', n, 'colour', 'green'))))) AS inputs
    FROM generate_series(1, 500) n)
INSERT INTO ship_iterations (intent_id, iteration_n, kind, inputs) SELECT :'id', n, 'stop', inputs FROM large, generate_series(2, 400) n;

-- A sanitizer holds on to what is freed, so under one the peak says nothing.
\c
CREATE TEMP VIEW peak AS SELECT substring(pg_read_file('/proc/self/status'), 'VmHWM:\s*(\d+)')::int / 1024 AS mb,
    pg_read_file('/proc/self/maps') LIKE '%asan%' AS sanitized;
SELECT mb AS before FROM peak \gset
SELECT count(*) FROM ship_replay(:'id');
SELECT mb - :before < 25 OR sanitized AS bounded FROM peak;
