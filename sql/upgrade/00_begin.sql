\echo Use "ALTER EXTENSION ship UPDATE" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

-- The old library, still in the server's memory, would take the new tables for damaged ones.
DO $$
BEGIN
    CREATE FUNCTION pg_temp.ship_new_library() RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'ship_stored_names';
    DROP FUNCTION pg_temp.ship_new_library;
EXCEPTION WHEN undefined_function THEN
    RAISE 'the server is still running the library of ship 0.1.0'
        USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Restart PostgreSQL, and run this again.';
END $$;

CREATE TEMP VIEW ship_members AS
SELECT d.classid, d.objid, o.type, o.schema, o.identity
FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid, pg_identify_object(d.classid, d.objid, 0) o
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'ship'
  AND coalesce(o.schema, '') NOT LIKE E'pg\\_temp%';
