\echo Use "CREATE EXTENSION ship" to load this file. \quit

CREATE SCHEMA ship_internal;
COMMENT ON SCHEMA ship_internal IS 'ship''s own tables and helpers. Nothing here is a contract.';

-- Roles belong to the cluster and outlive the extension, so they may exist already.
DO $$
DECLARE
    wanted name;
BEGIN
    IF current_setting('server_encoding') NOT IN ('UTF8', 'SQL_ASCII') THEN
        RAISE 'ship cannot store GitHub''s text in a % database', current_setting('server_encoding')
            USING ERRCODE = 'feature_not_supported',
                  HINT = 'Create the database with ENCODING ''UTF8''.';
    END IF;
    IF to_regrole('ship_runner') IS NULL THEN
        -- Two databases may be installing at once, and this catalog is one for the cluster.
        LOCK pg_auth_members IN SHARE ROW EXCLUSIVE MODE;
    END IF;
    FOREACH wanted IN ARRAY '{ship_reader,ship_operator,ship_runner}'::name[] LOOP
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = wanted) THEN
            EXECUTE format('CREATE ROLE %I NOLOGIN', wanted);
        ELSIF (SELECT rolcanlogin FROM pg_roles WHERE rolname = wanted) THEN
            RAISE 'the role % can log in, so it may belong to someone else', wanted
                USING ERRCODE = 'duplicate_object', HINT = 'Rename that role, or make it NOLOGIN.';
        END IF;
    END LOOP;
    IF NOT pg_has_role('ship_operator', 'ship_reader', 'MEMBER') THEN
        GRANT ship_reader TO ship_operator;
    END IF;
    -- A runner serves the API and `ship run`, so it does all that an operator does.
    IF NOT pg_has_role('ship_runner', 'ship_operator', 'MEMBER') THEN
        GRANT ship_operator TO ship_runner;
    END IF;
END $$;

GRANT USAGE ON SCHEMA ship_internal TO ship_reader;
