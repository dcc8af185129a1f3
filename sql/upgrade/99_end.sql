-- Puts back the user's grants and revocations, without recording them as the extension's own.
CREATE TEMP TABLE ship_own_rights AS
SELECT i.* FROM pg_init_privs i JOIN pg_temp.ship_members m ON (m.classid, m.objid) = (i.classoid, i.objoid);

-- Newer servers also note which roles those name, and will not drop such a role.
CREATE TEMP VIEW ship_named_roles AS
SELECT * FROM pg_shdepend
WHERE deptype = 'i' AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND (classid, objid) IN (SELECT classid, objid FROM pg_temp.ship_members);
CREATE TEMP TABLE ship_own_roles AS TABLE pg_temp.ship_named_roles;

DO $$
DECLARE
    change record;
BEGIN
    FOR change IN
        SELECT * FROM pg_temp.ship_user_rights WHERE identity IN (SELECT identity FROM pg_temp.ship_members)
    LOOP
        EXECUTE format(CASE WHEN NOT change.granted THEN 'REVOKE %s FROM %s'
                            WHEN change.is_grantable THEN 'GRANT %s TO %s WITH GRANT OPTION'
                            ELSE 'GRANT %s TO %s' END, change.privilege, change.grantee);
    END LOOP;
END $$;

DELETE FROM pg_init_privs WHERE (classoid, objoid) IN (SELECT classid, objid FROM pg_temp.ship_members);
INSERT INTO pg_init_privs SELECT * FROM pg_temp.ship_own_rights;
DELETE FROM pg_temp.ship_named_roles;
INSERT INTO pg_shdepend SELECT * FROM pg_temp.ship_own_roles;

DROP TABLE pg_temp.ship_own_rights, pg_temp.ship_own_roles, pg_temp.ship_user_rights;
DROP VIEW pg_temp.ship_named_roles, pg_temp.ship_members;
