-- CREATE EXTENSION does not check the bodies of SQL functions, so a wrong name would wait for its first call.
CREATE FUNCTION pg_temp.complaint(checked oid) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fmgr_sql_validator(checked);
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END $$;

SET check_function_bodies = off;
CREATE FUNCTION ship_internal.planted() RETURNS int LANGUAGE sql AS 'SELECT missing FROM public.ship_intents';
SET check_function_bodies = on;

SELECT p.proname, pg_temp.complaint(p.oid)
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE l.lanname = 'sql' AND p.pronamespace IN ('ship_internal'::regnamespace, 'public'::regnamespace)
  AND pg_temp.complaint(p.oid) IS NOT NULL;
