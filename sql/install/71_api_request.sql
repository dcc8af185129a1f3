-- Each route of the HTTP API is a function ship_internal.api_*(request jsonb) -> json. A request is
-- {actor, role, token_hash, github_url, missions, path: [..], query: {..}, body: {..}}, where path
-- holds the route's parameters and missions is true under /v1/missions. These helpers read one.

CREATE FUNCTION ship_internal.check_fields(given jsonb, shape jsonb, noun text) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    field record;
BEGIN
    IF jsonb_typeof(given) <> 'object' THEN
        RAISE 'the body must be a JSON object, not %', jsonb_typeof(given)
            USING ERRCODE = 'invalid_parameter_value', HINT = 'See /openapi.yaml.';
    END IF;
    FOR field IN SELECT key, jsonb_typeof(value) AS type FROM jsonb_each(given) LOOP
        IF NOT shape ? field.key THEN
            RAISE 'unknown % "%"', noun, left(field.key, 100) USING ERRCODE = 'invalid_parameter_value',
                HINT = coalesce('This call takes: ' || (SELECT string_agg(key, ', ' ORDER BY key)
                                FROM jsonb_object_keys(shape) key) || '.', 'This call takes none.');
        ELSIF field.type NOT IN (shape ->> field.key, 'null') THEN
            RAISE '"%" must be a JSON %', field.key, shape ->> field.key
                USING ERRCODE = 'invalid_parameter_value', HINT = 'See /openapi.yaml.';
        END IF;
    END LOOP;
END $$;

COMMENT ON FUNCTION ship_internal.check_fields IS 'Refuses a field that is not in shape, which maps names to JSON types: a misspelt one must not be ignored.';

CREATE FUNCTION ship_internal.required_field(request jsonb, name text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF request -> 'body' ->> name IS NULL THEN
        RAISE 'the body has no "%"', name USING ERRCODE = 'invalid_parameter_value',
            HINT = format('Send {"%s": "..."}.', name);
    END IF;
    RETURN request -> 'body' ->> name;
END $$;

COMMENT ON FUNCTION ship_internal.required_field IS 'A text field that the body must have.';

CREATE FUNCTION ship_internal.query_text(request jsonb, name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN nullif(lower(btrim(request -> 'query' ->> name)), '');

COMMENT ON FUNCTION ship_internal.query_text IS 'A query parameter in lower case; NULL if it is absent or empty.';

CREATE FUNCTION ship_internal.query_number(request jsonb, name text, fallback int, most int) RETURNS int
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    given text := coalesce(ship_internal.query_text(request, name), fallback::text);
BEGIN
    IF (CASE WHEN given ~ '^[0-9]{1,10}$' THEN given::bigint NOT BETWEEN 1 AND most ELSE true END) THEN
        RAISE '"%" must be a whole number from 1 to %', name, most
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Correct it, or leave it out.';
    END IF;
    RETURN given::int;
END $$;

COMMENT ON FUNCTION ship_internal.query_number IS 'A numeric query parameter, held to its range.';

CREATE FUNCTION ship_internal.find_session(ref_or_id text) RETURNS public.ship_intents
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted uuid;
    session public.ship_intents;
BEGIN
    IF btrim(ref_or_id) ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN
        wanted := btrim(ref_or_id);
    ELSE
        wanted := public.ship_id(ref_or_id);
    END IF;
    SELECT * INTO session FROM public.ship_intents WHERE id = wanted;
    IF NOT FOUND THEN
        RAISE 'there is no session for %', ref_or_id USING ERRCODE = 'no_data_found',
            HINT = 'Start one with: ship run owner/repo#12';
    END IF;
    RETURN session;
END $$;

COMMENT ON FUNCTION ship_internal.find_session IS 'The session with this id, or the newest for this ref.';

CREATE FUNCTION ship_internal.requested_session(request jsonb) RETURNS public.ship_intents
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    session public.ship_intents := ship_internal.find_session(request -> 'path' ->> 0);
BEGIN
    IF (request -> 'missions')::boolean AND session.kind <> 'mission' THEN
        RAISE '% is a pull request''s session, not a mission', request -> 'path' ->> 0
            USING ERRCODE = 'no_data_found', HINT = format('Use /v1/sessions/%s.', session.id);
    END IF;
    RETURN session;
END $$;

COMMENT ON FUNCTION ship_internal.requested_session IS 'The session that a request''s path names.';

GRANT EXECUTE ON FUNCTION ship_internal.check_fields, ship_internal.query_text,
    ship_internal.query_number, ship_internal.find_session, ship_internal.requested_session
    TO ship_reader;
