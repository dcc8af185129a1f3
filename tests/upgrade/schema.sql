-- All that there is to say about ship's objects, as rows that two databases can be compared by.
\set ECHO none
CREATE TEMP VIEW members AS
SELECT d.classid, d.objid, pg_describe_object(d.classid, d.objid, 0) AS object
FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'ship';

CREATE FUNCTION pg_temp.sorted(items anyarray) RETURNS text LANGUAGE sql
AS $$ SELECT array_agg(item::text ORDER BY item::text)::text FROM unnest(items) item $$;

CREATE TEMP VIEW schema_facts (object, aspect, value) AS
WITH relations AS (
    SELECT m.object, c.* FROM members m JOIN pg_class c ON (c.tableoid, c.oid) = (m.classid, m.objid)
)
SELECT object, 'comment', obj_description(objid, classid::regclass::name) FROM members
UNION ALL
SELECT object, 'rights as installed ' || i.objsubid, pg_temp.sorted(i.initprivs)
FROM members m JOIN pg_init_privs i ON (i.classoid, i.objoid) = (m.classid, m.objid)
UNION ALL
SELECT object, 'rights', pg_temp.sorted(n.nspacl)
FROM members m JOIN pg_namespace n ON (n.tableoid, n.oid) = (m.classid, m.objid)
UNION ALL
SELECT object, f.* FROM members m JOIN pg_proc p ON (p.tableoid, p.oid) = (m.classid, m.objid),
    LATERAL (VALUES ('rights', pg_temp.sorted(p.proacl)),
                    ('definition', CASE WHEN p.prokind <> 'a' THEN pg_get_functiondef(p.oid) END)) f
UNION ALL
SELECT object, f.* FROM relations r,
    LATERAL (VALUES ('rights', pg_temp.sorted(r.relacl)), ('definition', pg_get_viewdef(r.oid)),
                    ('storage', concat_ws(' ', r.relpersistence, r.relreplident, r.relrowsecurity, pg_temp.sorted(r.reloptions))),
                    ('toast', (SELECT pg_temp.sorted(t.reloptions) FROM pg_class t WHERE t.oid = r.reltoastrelid)),
                    ('sequence', (SELECT (to_jsonb(s) - 'seqrelid')::text FROM pg_sequence s WHERE s.seqrelid = r.oid))) f
UNION ALL
SELECT object, 'column ' || a.attname, concat_ws(' ', 'place', rank() OVER (PARTITION BY r.oid ORDER BY a.attnum),
    format_type(a.atttypid, a.atttypmod), a.attcollation::regcollation, a.attnotnull, a.attidentity, a.attgenerated,
    a.attstorage, a.attcompression, a.attstattarget, pg_temp.sorted(a.attacl),
    -- Some servers stamp each column with an option that says when it was made.
    pg_temp.sorted(ARRAY(SELECT o FROM unnest(a.attoptions) o WHERE o NOT LIKE 'pg\_attver=%')),
    pg_get_expr(d.adbin, r.oid), col_description(r.oid, a.attnum))
FROM relations r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
UNION ALL
SELECT object, 'index', pg_get_indexdef(i.indexrelid) FROM relations r JOIN pg_index i ON i.indrelid = r.oid
UNION ALL
SELECT object, 'constraint ' || c.conname, pg_get_constraintdef(c.oid)
FROM relations r JOIN pg_constraint c ON c.conrelid = r.oid AND c.contype <> 'n'
UNION ALL
SELECT object, 'trigger', pg_get_triggerdef(t.oid) FROM relations r JOIN pg_trigger t ON t.tgrelid = r.oid AND NOT t.tgisinternal
UNION ALL
SELECT dumped::regclass::text, 'dumped', condition
FROM pg_extension, unnest(extconfig, extcondition) config (dumped, condition) WHERE extname = 'ship';
\set ECHO all
