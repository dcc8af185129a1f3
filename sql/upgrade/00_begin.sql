\echo Use "ALTER EXTENSION ship UPDATE" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

CREATE TEMP VIEW ship_members AS
SELECT d.classid, d.objid, o.type, o.schema, o.identity
FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid, pg_identify_object(d.classid, d.objid, 0) o
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'ship'
  AND coalesce(o.schema, '') NOT LIKE 'pg\_temp%';
