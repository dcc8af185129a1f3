-- Leaves the tables, and the outline of what users may have built on. The install script then
-- fills in the rest, so internal code can change freely between versions.
DO $$
DECLARE
    item record;
    dropped boolean := true;
BEGIN
    -- In the order in which a session is locked, so that a late transaction cannot deadlock with this.
    LOCK public.ship_continuations, public.ship_intents;

    FOR item IN
        SELECT m.identity, string_agg(format('NULL::%s %s AS %I', format_type(a.atttypid, a.atttypmod),
            'COLLATE ' || nullif(a.attcollation, 0)::regcollation::text, a.attname), ', ' ORDER BY a.attnum) AS columns
        FROM pg_temp.ship_members m JOIN pg_attribute a ON a.attrelid = m.objid AND a.attnum > 0
        WHERE m.type = 'view' GROUP BY m.identity
    LOOP
        EXECUTE format('CREATE OR REPLACE VIEW %s AS SELECT %s', item.identity, item.columns);
    END LOOP;

    FOR item IN
        SELECT t.tgname, t.tgrelid::regclass AS relation
        FROM pg_trigger t JOIN pg_temp.ship_members m ON (m.classid, m.objid) = ('pg_proc'::regclass, t.tgfoid)
    LOOP
        EXECUTE format('DROP TRIGGER %I ON %s', item.tgname, item.relation);
    END LOOP;

    -- One that a table or a user's object depends on stays, and is replaced in place.
    WHILE dropped LOOP
        dropped := false;
        FOR item IN
            SELECT type, identity FROM pg_temp.ship_members
            WHERE schema = 'ship_internal' AND type IN ('function', 'view') ORDER BY objid DESC
        LOOP
            BEGIN
                EXECUTE format('DROP %s %s', item.type, item.identity);
                dropped := true;
            EXCEPTION WHEN dependent_objects_still_exist THEN
                NULL;
            END;
        END LOOP;
    END LOOP;
END $$;
