\pset format unaligned
\pset tuples_only on
CREATE TEMP VIEW member AS
    SELECT d.classid, d.objid FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'ship';
CREATE TEMP VIEW routine AS
    SELECT p.* FROM pg_proc p JOIN member m ON m.objid = p.oid AND m.classid = 'pg_proc'::regclass;
CREATE TEMP VIEW relation AS
    SELECT c.* FROM pg_class c JOIN member m ON m.objid = c.oid AND m.classid = 'pg_class'::regclass
    WHERE relkind IN ('r', 'v', 'S');
CREATE TEMP TABLE who (rank, name) AS
    VALUES (1, 'public'), (2, 'ship_reader'), (3, 'ship_operator'), (4, 'ship_runner');

-- Every public function, by the least role that may call it. Each role has all of the last one's rights.
SELECT least_role, string_agg(DISTINCT proname, ' ' ORDER BY proname)
FROM routine r, LATERAL (SELECT (SELECT name FROM who WHERE has_function_privilege(name, r.oid, 'EXECUTE')
                                 ORDER BY rank LIMIT 1) AS least_role) l
WHERE pronamespace = 'public'::regnamespace GROUP BY 1 ORDER BY 1;
SELECT pg_has_role('ship_operator', 'ship_reader', 'USAGE'), pg_has_role('ship_runner', 'ship_operator', 'USAGE'),
       pg_has_role('ship_reader', 'ship_operator', 'USAGE'), pg_has_role('ship_operator', 'ship_runner', 'USAGE');
SELECT rolname, rolcanlogin, rolsuper FROM pg_roles WHERE rolname IN (SELECT name FROM who) ORDER BY 1;

-- The internal functions that run as the owner and that a role may call.
SELECT least_role, string_agg(proname, ' ' ORDER BY proname)
FROM routine r, LATERAL (SELECT name AS least_role FROM who WHERE has_function_privilege(name, r.oid, 'EXECUTE')
                         ORDER BY rank LIMIT 1) l
WHERE pronamespace <> 'public'::regnamespace AND prosecdef GROUP BY 1 ORDER BY 1;

-- Every public table and view, by the least role that may read it.
SELECT least_role, string_agg(relname, ' ' ORDER BY relname)
FROM relation r, LATERAL (SELECT (SELECT name FROM who WHERE has_table_privilege(name, r.oid, 'SELECT')
                                  ORDER BY rank LIMIT 1) AS least_role) l
WHERE relnamespace = 'public'::regnamespace GROUP BY 1 ORDER BY 1;

-- Each of these lists the objects that break a rule, after proof that there are objects to check.
SELECT (SELECT count(*) > 100 FROM routine), (SELECT count(*) > 20 FROM relation);
-- PUBLIC gets nothing.
SELECT proname FROM routine WHERE has_function_privilege('public', oid, 'EXECUTE');
SELECT relname FROM relation WHERE has_table_privilege('public', oid, 'SELECT');
-- Only the owner writes.
SELECT relname, name FROM relation r, who
WHERE has_table_privilege(name, r.oid, 'INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER');
SELECT name FROM who WHERE has_schema_privilege(name, 'ship_internal', 'CREATE');
-- A definer function pins its path.
SELECT proname FROM routine
WHERE prosecdef AND ('search_path=pg_catalog, pg_temp' = ANY (proconfig)) IS NOT TRUE;
-- Everything has a comment.
SELECT proname FROM routine WHERE obj_description(oid, 'pg_proc') IS NULL;
SELECT relname FROM relation WHERE relkind <> 'S' AND obj_description(oid, 'pg_class') IS NULL;
-- Every table and sequence is dumped, and is logged.
SELECT relname FROM relation, pg_extension e
WHERE extname = 'ship' AND relkind <> 'v' AND (relation.oid <> ALL (e.extconfig) OR relpersistence <> 'p');

-- The roles in use.
\set VERBOSITY sqlstate
SET ROLE ship_operator;
SELECT ship_stop(ship_start('acme/app#1'));
SELECT ship_instruct(ship_id('acme/app#1'), 'Go on.'), ship_override(ship_mission('acme/app#2'), '{}') ? 'qa';
SELECT ship_register('{}');
SELECT ship_ingest('push', 'one', '{}');
UPDATE ship_intents SET spent_usd = 0;
SELECT ship_internal.control(ship_id('acme/app#1'), 'abort', NULL, 'someone else', NULL);

SET ROLE ship_reader;
SELECT diagnosis FROM ship_why(ship_id('acme/app#1'));
SELECT count(*) FROM ship_replay(ship_id('acme/app#1'));
SELECT format('SELECT count(*) >= 0 FROM %s', oid::regclass) FROM pg_class
WHERE relname LIKE 'ship\_%' AND relkind IN ('r', 'v') AND has_table_privilege(oid, 'SELECT') ORDER BY relname \gexec
SELECT ship_resume(ship_id('acme/app#1'));
SELECT ship_start('acme/app#3');

SET ROLE ship_runner;
SELECT kind FROM ship_claim(ship_register('{"version": "0.2.0"}'), 5, 0) WHERE kind = 'probe';
SELECT ship_ingest('push', 'one', '{}');
DELETE FROM ship_continuations;

-- A caller's own objects do not stand in for ship's.
CREATE TEMP TABLE ship_intents (id uuid);
SELECT ship_abort(ship_id('acme/app#1'));
