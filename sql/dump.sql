-- pg_dump leaves out an extension's rows unless told otherwise.
SELECT count(*) > 10 AS found_the_tables,
       array_agg(c.oid::regclass) FILTER (WHERE c.oid <> ALL (e.extconfig)) AS not_dumped
FROM pg_extension e, pg_class c
WHERE e.extname = 'ship' AND c.relkind IN ('r', 'p', 'S')
  AND c.relnamespace IN ('public'::regnamespace, 'ship_internal'::regnamespace);

-- An unlogged table would be empty after a crash or a promotion.
SELECT oid::regclass AS unlogged FROM pg_class WHERE relpersistence = 'u';
