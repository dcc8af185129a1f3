CREATE TABLE ship_internal.follows (
    owner text NOT NULL,
    repo text NOT NULL,
    pr_number int NOT NULL,
    session uuid NOT NULL,
    owns_session boolean NOT NULL,
    created_by text NOT NULL,
    by_rule boolean NOT NULL,
    standing text NOT NULL DEFAULT 'working',
    detail text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now(),
    ended_at timestamptz,
    PRIMARY KEY (owner, repo, pr_number)
);

CREATE UNIQUE INDEX follows_by_session ON ship_internal.follows (session) WHERE ended_at IS NULL;

COMMENT ON TABLE ship_internal.follows IS 'The standing orders on pull requests. A row is locked after its live session, and before an ended one.';
COMMENT ON COLUMN ship_internal.follows.session IS 'The newest.';
COMMENT ON COLUMN ship_internal.follows.owns_session IS 'The follow started that session, so it takes it along when it ends.';
COMMENT ON COLUMN ship_internal.follows.standing IS 'The policy''s last course; once ended, why: merged, closed, unfollowed or unmatched (no rule fits now).';

SELECT pg_extension_config_dump('ship_internal.follows', '');
GRANT SELECT ON ship_internal.follows TO ship_reader;

CREATE FUNCTION ship_internal.follow_of(session_id uuid) RETURNS ship_internal.follows
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT f FROM ship_internal.follows f WHERE f.session = session_id AND f.ended_at IS NULL);
END $$;

COMMENT ON FUNCTION ship_internal.follow_of IS 'The follow whose newest session this is; NULL if there is none.';

CREATE FUNCTION ship_internal.is_followed(session_id uuid) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE RETURN (ship_internal.follow_of(session_id)).session IS NOT NULL;

COMMENT ON FUNCTION ship_internal.is_followed IS 'Whether a follow will start the session after this one.';

CREATE FUNCTION ship_internal.goes_on_by_itself(session public.ship_intents) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (session.reason = 'manual-push-detected' OR session.afterwards IS NOT DISTINCT FROM 'lapsed')
    AND ((ship_internal.follow_of(session.id)).standing <> 'held') IS TRUE;

COMMENT ON FUNCTION ship_internal.goes_on_by_itself IS 'Whether a follow does what this ended session would ask of a person.';

CREATE FUNCTION ship_internal.sessions_so_far(session public.ship_intents) RETURNS SETOF public.ship_intents
LANGUAGE sql STABLE AS $$
    SELECT * FROM public.ship_intents i
    WHERE i.owner = session.owner AND i.repo = session.repo AND i.pr_number = session.pr_number
      AND coalesce(i.first_session, i.id) = coalesce(session.first_session, session.id);
$$;

COMMENT ON FUNCTION ship_internal.sessions_so_far IS 'The sessions that have shared this one''s tracking comment, with itself.';

GRANT EXECUTE ON FUNCTION ship_internal.follow_of, ship_internal.is_followed, ship_internal.goes_on_by_itself,
    ship_internal.sessions_so_far TO ship_reader;
