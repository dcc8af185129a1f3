CREATE TABLE ship_internal.console (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    url text NOT NULL
);

COMMENT ON TABLE ship_internal.console IS 'Where the runner that last began to listen serves the console, for the link that "ship console" prints.';

SELECT pg_extension_config_dump('ship_internal.console', '');

CREATE FUNCTION ship_internal.announce_console(url text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO ship_internal.console (url) VALUES (url)
    ON CONFLICT (only_row) DO UPDATE SET url = excluded.url
$$;

COMMENT ON FUNCTION ship_internal.announce_console IS 'Records where this runner listens.';

GRANT SELECT ON ship_internal.console TO ship_reader;
GRANT EXECUTE ON FUNCTION ship_internal.announce_console TO ship_runner;
