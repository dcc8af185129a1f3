-- A GRANT in an extension's script marks all of the object's rights as the extension's own, and
-- pg_dump leaves those out. So the user's changes are taken off here, and put back at the end.
CREATE TEMP TABLE ship_user_rights AS
WITH objects AS (
    SELECT m.type, m.identity, held.owner, coalesce(held.acl, held.blank) AS acl,
        coalesce(i.initprivs, held.blank) AS installed
    FROM pg_temp.ship_members m
    JOIN (SELECT tableoid, oid, relowner, relacl, acldefault('r', relowner) FROM pg_class
          UNION ALL SELECT tableoid, oid, proowner, proacl, acldefault('f', proowner) FROM pg_proc
          UNION ALL SELECT tableoid, oid, nspowner, nspacl, acldefault('n', nspowner) FROM pg_namespace
    ) held (classid, objid, owner, acl, blank) USING (classid, objid)
    LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid, i.objsubid) = (m.classid, m.objid, 0)
)
SELECT o.identity, r.granted, r.is_grantable,
    format('%s ON %s %s', r.privilege_type, replace(o.type, 'view', 'table'), o.identity) AS privilege,
    CASE r.grantee WHEN 0 THEN 'PUBLIC' ELSE r.grantee::regrole::text END AS grantee
FROM objects o, LATERAL (
    (SELECT true, grantee, privilege_type, is_grantable FROM aclexplode(o.acl) WHERE grantee <> o.owner
     EXCEPT SELECT true, grantee, privilege_type, is_grantable FROM aclexplode(o.installed))
    UNION ALL
    (SELECT false, grantee, privilege_type, false FROM aclexplode(o.installed) WHERE grantee <> grantor
     EXCEPT SELECT false, grantee, privilege_type, false FROM aclexplode(o.acl))
) r (granted, grantee, privilege_type, is_grantable);

DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT * FROM pg_temp.ship_user_rights WHERE granted LOOP
        EXECUTE format('REVOKE %s FROM %s CASCADE', given.privilege, given.grantee);
    END LOOP;
END $$;
