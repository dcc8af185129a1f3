-- Reading GitHub's JSON in SQL. Whatever its shape, these give a value or NULL, and never an error.

CREATE FUNCTION ship_internal.as_id(value jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN value #>> '{}' ~ '^[1-9][0-9]{0,17}$' THEN (value #>> '{}')::bigint END;

COMMENT ON FUNCTION ship_internal.as_id IS 'A positive 64-bit id, or NULL.';

CREATE FUNCTION ship_internal.as_number(value text) RETURNS int
LANGUAGE sql IMMUTABLE RETURN CASE WHEN value ~ '^[1-9][0-9]{0,8}$' THEN value::int END;

COMMENT ON FUNCTION ship_internal.as_number IS 'The number of an issue or a pull request, or NULL.';

CREATE FUNCTION ship_internal.as_time(value text) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN value ~ E'^\\d{4}-\\d\\d-\\d\\dT[0-9:.]+(Z|[+-][0-9:]+)$' THEN value::timestamptz END;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

COMMENT ON FUNCTION ship_internal.as_time IS 'An ISO 8601 time, or NULL.';

CREATE FUNCTION ship_internal.as_repo(full_name text, OUT owner text, OUT repo text)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF full_name ~ '^[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+$' AND full_name !~ E'/\\.\\.?$'
       AND length(full_name) <= 200 THEN
        owner := lower(split_part(full_name, '/', 1) COLLATE "C");
        repo := lower(split_part(full_name, '/', 2) COLLATE "C");
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.as_repo IS 'The two parts of owner/repo in lower case, or NULLs.';

CREATE FUNCTION ship_internal.is_own_post(post jsonb) RETURNS boolean
LANGUAGE sql STABLE
-- The marker covers review replies, and a post whose webhook arrives before its id is reported.
RETURN coalesce(right(post->>'body', 300) ~ E'<!-- ship[: ][^>]*-->\\s*$', false)
       OR (post ? 'issue_url'
           AND EXISTS (SELECT FROM ship_internal.own_posts p WHERE p.id = ship_internal.as_id(post->'id')));

COMMENT ON FUNCTION ship_internal.is_own_post IS 'Whether ship wrote this comment. The login cannot tell, since ship may share a person''s.';

CREATE FUNCTION ship_internal.names_of(owner text, repo text, github_id bigint DEFAULT NULL)
RETURNS TABLE (owner text, repo text) LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT $1, $2
    UNION
    SELECT r.owner, r.repo FROM ship_internal.repos r
    WHERE r.github_id = coalesce($3, (SELECT known.github_id FROM ship_internal.repos known
                                      WHERE known.owner = $1 AND known.repo = $2));
$$;

COMMENT ON FUNCTION ship_internal.names_of IS 'Every name under which ship has known a repository.';

CREATE FUNCTION ship_internal.live_session(owner text, repo text, number int)
RETURNS public.ship_intents LANGUAGE sql STABLE AS $$
    SELECT i.* FROM ship_internal.names_of($1, $2) n
    CROSS JOIN LATERAL (
        SELECT * FROM public.ship_intents
        WHERE owner = n.owner AND repo = n.repo AND pr_number = $3 AND status IN ('active', 'paused')
        UNION ALL
        SELECT * FROM public.ship_intents
        WHERE owner = n.owner AND repo = n.repo AND issue_number = $3 AND status IN ('active', 'paused')) i
    LIMIT 1;
$$;

COMMENT ON FUNCTION ship_internal.live_session IS 'The live session of a pull request or a ticket, under any of the repository''s names.';
