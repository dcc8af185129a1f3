CREATE TABLE ship_internal.budgets (
    credential text NOT NULL,
    resource text NOT NULL,
    remaining int NOT NULL,
    quota int NOT NULL,
    reset_at timestamptz NOT NULL,
    PRIMARY KEY (credential, resource)
) WITH (fillfactor = 50);

COMMENT ON TABLE ship_internal.budgets IS 'What is left of each credential''s hourly limits, as the runners last saw it.';

CREATE TABLE ship_internal.credentials (
    owner text PRIMARY KEY,
    credential text NOT NULL
);

COMMENT ON TABLE ship_internal.credentials IS 'The name of the credential that reaches each owner''s repositories. Never a secret.';

CREATE TABLE ship_internal.write_turns (
    credential text PRIMARY KEY,
    last_at timestamptz NOT NULL
) WITH (fillfactor = 50);

COMMENT ON TABLE ship_internal.write_turns IS 'The latest turn to write to GitHub that was given out for each credential.';

SELECT pg_extension_config_dump('ship_internal.write_turns', '');
SELECT pg_extension_config_dump('ship_internal.budgets', '');
SELECT pg_extension_config_dump('ship_internal.credentials', '');
GRANT SELECT ON ship_internal.budgets, ship_internal.credentials, ship_internal.write_turns
    TO ship_reader;

CREATE FUNCTION public.ship_budget(budgets jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    spent record;
BEGIN
    IF jsonb_typeof(budgets) IS DISTINCT FROM 'array' THEN
        RAISE 'budgets must be a JSON array' USING ERRCODE = 'invalid_parameter_value',
            HINT = 'Pass [{"credential", "owner", "resource", "remaining", "limit", "reset"}].';
    END IF;

    INSERT INTO ship_internal.credentials
    SELECT DISTINCT ON (1) lower(s.owner), s.credential
    FROM jsonb_to_recordset(budgets) s (owner text, credential text)
    WHERE s.owner <> '' AND s.credential <> ''
      AND NOT EXISTS (SELECT FROM ship_internal.credentials c
                      WHERE c.owner = lower(s.owner) AND c.credential = s.credential)
    ORDER BY 1
    ON CONFLICT (owner) DO UPDATE SET credential = excluded.credential;

    -- Runners report out of order. The later window is the newer, and within one the lower count.
    INSERT INTO ship_internal.budgets AS b
    SELECT DISTINCT ON (1, 2) s.credential, s.resource, s.remaining, s."limit", to_timestamp(s.reset)
    FROM jsonb_to_recordset(budgets) s (credential text, resource text, remaining int, "limit" int,
                                        reset bigint)
    WHERE s IS NOT NULL AND to_timestamp(s.reset) < now() + interval '2 hours'
    ORDER BY 1, 2, s.reset DESC, s.remaining
    ON CONFLICT (credential, resource) DO UPDATE
        SET remaining = excluded.remaining, quota = excluded.quota, reset_at = excluded.reset_at
        WHERE (excluded.reset_at, -excluded.remaining) > (b.reset_at, -b.remaining);

    FOR spent IN
        SELECT b.*, min(c.owner) AS owner
        FROM ship_internal.budgets b JOIN ship_internal.credentials c USING (credential)
        WHERE b.credential IN (SELECT jsonb_array_elements(budgets)->>'credential')
          AND b.reset_at > now()
          AND b.remaining <= b.quota * current_setting('ship.rate_reserve')::float8
        GROUP BY b.credential, b.resource ORDER BY b.credential
    LOOP
        PERFORM ship_internal.impose_embargo('github', spent.owner, spent.reset_at, 'github-limit', format(
            'GitHub''s hourly limit (%s) is down to %s of %s. ship leaves the rest to your other tools (ship.rate_reserve).',
            spent.resource, spent.remaining, spent.quota));
    END LOOP;
END $$;

COMMENT ON FUNCTION public.ship_budget IS 'For runners: shares the rate-limit headers last seen. At the reserve, all work on that credential waits for the reset.';
GRANT EXECUTE ON FUNCTION public.ship_budget TO ship_runner;

CREATE FUNCTION public.ship_write_turn(credential text, gap_ms int) RETURNS int
LANGUAGE sql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO ship_internal.write_turns AS t VALUES (credential, clock_timestamp())
    ON CONFLICT (credential) DO UPDATE
        SET last_at = greatest(excluded.last_at, t.last_at + gap_ms * interval '1 ms')
    RETURNING greatest(0, extract(epoch FROM t.last_at - clock_timestamp()) * 1000)::int;
$$;

COMMENT ON FUNCTION public.ship_write_turn IS 'For runners: takes a credential''s next turn to write to GitHub, and returns the milliseconds until it.';
GRANT EXECUTE ON FUNCTION public.ship_write_turn TO ship_runner;
