CREATE INDEX ship_intents_by_start ON public.ship_intents (created_at, id);

CREATE FUNCTION ship_internal.diagnosis_label(diagnosis text, hold_role text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE diagnosis
    WHEN 'checkpoint' THEN coalesce('Held after the ' || hold_role, 'Held')
    WHEN 'spend-ceiling' THEN 'Held at the spend ceiling'
    WHEN 'manual-push-detected' THEN 'Someone pushed'
    WHEN 'merge-conflict-needs-human' THEN 'Merge conflict'
    WHEN 'design-discussion-needed' THEN 'Needs a decision'
    ELSE coalesce(ship_internal.status_label(diagnosis),
                  replace(replace(upper(left(diagnosis, 1)) || translate(substr(diagnosis, 2), '-_', '  '),
                                  'Ci ', 'CI '), 'Github ', 'GitHub ')) END;

COMMENT ON FUNCTION ship_internal.diagnosis_label IS 'A code of ship_why in words, such as "CI untested".';

CREATE VIEW ship_internal.summaries AS
SELECT id, kind, ref, owner,
    repo, pr_number, issue_number, title, status, live, stage, diagnosis,
    ship_internal.diagnosis_label(diagnosis, hold_role) AS label, needs_person,
    (SELECT i.detail FROM public.ship_intents i WHERE i.id = d.id) AS headline, detail,
    next_step, hold_role, held_at, rounds, spent_usd, terminal_blocker_category, created_by_user,
    created_at, updated_at, deadline_at, terminated_at,
    ship_internal.status_label(status) AS status_label, ship_internal.ending(status) AS ending
FROM ship_internal.diagnoses d;

COMMENT ON VIEW ship_internal.summaries IS 'A session as the API lists it.';

CREATE FUNCTION ship_internal.summaries_json(ids uuid[]) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT coalesce(json_agg(s ORDER BY array_position(ids, s.id)), '[]')
            FROM ship_internal.summaries s WHERE s.id = ANY (ids));
END $$;

COMMENT ON FUNCTION ship_internal.summaries_json IS 'These sessions'' summaries, in this order.';

CREATE FUNCTION ship_internal.pipeline(session public.ship_intents) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stages text[] := ship_internal.stages(session);
    reached int := CASE WHEN session.status IN ('ready_awaiting_human_merge', 'auto_merged')
                        THEN cardinality(stages)
                        ELSE coalesce(ship_internal.held_stage(session), array_position(stages, session.stage), 1) END;
BEGIN
    RETURN (SELECT json_agg(json_build_object('stage', stage, 'state', CASE
        WHEN n < reached OR session.status = 'auto_merged' THEN 'done'
        WHEN n > reached THEN 'ahead'
        WHEN session.status = 'paused' THEN 'held'
        WHEN session.status IN ('active', 'ready_awaiting_human_merge') THEN 'current'
        ELSE 'ended' END) ORDER BY n)
    FROM unnest(stages) WITH ORDINALITY AS step (stage, n));
END $$;

COMMENT ON FUNCTION ship_internal.pipeline IS 'A session''s stages, each done, current, held, ended or ahead.';

CREATE FUNCTION ship_internal.session_json(session_id uuid) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT to_json(page) FROM (
        SELECT s.*, i.head_sha, i.base_ref, i.notes, i.warnings,
            ship_internal.pipeline(i) AS pipeline, ship_internal.agents_in_force(i.id) AS agents,
            (SELECT coalesce(max(iteration_n), 0) FROM public.ship_iterations
             WHERE intent_id = i.id) AS iterations,
            (SELECT coalesce(json_object_agg(kind, body::json), '{}') FROM (
                SELECT DISTINCT ON (kind) kind, body FROM ship_internal.artifacts
                WHERE intent_id = i.id AND kind IN ('planner', 'builder', 'reviewer', 'qa')
                ORDER BY kind, iteration_n DESC) newest) AS results,
            (SELECT o.tail FROM ship_internal.live_output o
             JOIN public.ship_continuations c USING (intent_id, lease)
             WHERE o.intent_id = i.id) AS agent_output
        FROM ship_internal.summaries s JOIN public.ship_intents i USING (id)
        WHERE s.id = session_id) page);
END $$;

COMMENT ON FUNCTION ship_internal.session_json IS 'A session in full, with each role''s newest result and the running agent''s output.';

CREATE FUNCTION ship_internal.api_read_session(request jsonb) RETURNS json
LANGUAGE sql STABLE
RETURN ship_internal.session_json((ship_internal.requested_session(request)).id);

COMMENT ON FUNCTION ship_internal.api_read_session IS 'GET /v1/sessions/{id}.';

CREATE FUNCTION ship_internal.matches_search(ref text, title text, search text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN search IS NULL OR strpos(lower(ref), search) > 0 OR strpos(lower(title), search) > 0;

COMMENT ON FUNCTION ship_internal.matches_search IS 'Whether a session''s ref or title holds this lower-case text.';

CREATE FUNCTION ship_internal.query_statuses(request jsonb) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted text[] := regexp_split_to_array(ship_internal.query_text(request, 'status'), E'\\s*,\\s*');
    known text[] := ARRAY(SELECT DISTINCT to_status FROM ship_internal.transitions() ORDER BY 1);
BEGIN
    IF NOT wanted <@ known THEN
        RAISE 'unknown status in "%"', request -> 'query' ->> 'status'
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = format('The statuses are: %s.', array_to_string(known, ', '));
    END IF;
    RETURN wanted;
END $$;

COMMENT ON FUNCTION ship_internal.query_statuses IS 'The statuses that a list is filtered by; NULL for all.';

CREATE FUNCTION ship_internal.api_list_sessions(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    size int := ship_internal.query_number(request, 'limit', 50, 200);
    statuses text[] := ship_internal.query_statuses(request);
    place text[] := string_to_array(ship_internal.query_text(request, 'repo'), '/');
    search text := ship_internal.query_text(request, 'q');
    missions boolean := request -> 'missions';
    after public.ship_intents;
    since timestamptz;
    ids uuid[];
BEGIN
    PERFORM ship_internal.check_fields(request -> 'query', '{"limit": "string", "status": "string",
        "repo": "string", "q": "string", "cursor": "string"}', 'parameter');
    IF ship_internal.query_text(request, 'cursor') IS NOT NULL THEN
        after := ship_internal.find_session(ship_internal.query_text(request, 'cursor'));
    END IF;
    -- No index serves a search, so it needs some other bound.
    IF search IS NOT NULL AND place[2] IS NULL THEN
        since := least(now() - interval '7 days', (
            SELECT min(created_at) FROM (SELECT created_at FROM public.ship_intents
                                         WHERE status IN ('active', 'paused') OFFSET 0) live));
    END IF;
    ids := ARRAY(
        SELECT id FROM ship_internal.diagnoses
        WHERE (statuses IS NULL OR status = ANY (statuses))
          AND (place IS NULL OR owner = place[1]) AND (place[2] IS NULL OR repo = place[2])
          AND (NOT missions OR kind = 'mission') AND kind <> 'errand'
          AND (after.id IS NULL OR (created_at, id) < (after.created_at, after.id))
          AND (since IS NULL OR created_at >= since)
          AND ship_internal.matches_search(ref, title, search)
        ORDER BY created_at DESC, id DESC LIMIT size + 1);
    RETURN json_build_object('items', ship_internal.summaries_json(ids[:size]),
                             'next_cursor', CASE WHEN cardinality(ids) > size THEN ids[size] END);
END $$;

COMMENT ON FUNCTION ship_internal.api_list_sessions IS 'GET /v1/sessions and /v1/missions.';

CREATE FUNCTION ship_internal.iteration_json(h public.ship_iterations) RETURNS json
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT json_build_object(
        'n', h.iteration_n, 'kind', h.kind, 'verdict', h.verdict_json ->> 'kind',
        'next_action', h.verdict_json ->> 'action',
        'status', h.verdict_json ->> 'status', 'summary', h.verdict_json ->> 'summary',
        'detail', h.verdict_json ->> 'detail', 'head', h.verdict_json ->> 'head', 'actor', h.actor,
        'harness', h.harness, 'cost_usd', h.cost_usd, 'cost_estimated', h.cost_estimated,
        'tokens', h.tokens, 'started_at', h.started_at, 'finished_at', h.finished_at,
        'artifacts', coalesce(json_agg(json_build_object('kind', a.kind, 'key', a.key)
                                       ORDER BY a.kind, a.key), '[]'))
    FROM ship_internal.artifacts a
    WHERE a.intent_id = h.intent_id AND a.kind <> 'bundle'
      AND (a.iteration_n = h.iteration_n OR a.kind = 'excerpt' AND h.verdict_json -> 'signatures' ? a.key)
$$;

COMMENT ON FUNCTION ship_internal.iteration_json IS 'A step of a timeline, with the names of its stored texts.';

CREATE FUNCTION ship_internal.api_list_iterations(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    session_id uuid := (ship_internal.requested_session(request)).id;
    size int := ship_internal.query_number(request, 'limit', 200, 1000);
    below int := ship_internal.query_number(request, 'cursor', 2147483647, 2147483647);
BEGIN
    PERFORM ship_internal.check_fields(request -> 'query', '{"limit": "string", "cursor": "string"}',
                                       'parameter');
    RETURN (
        SELECT json_build_object(
            'items', coalesce(json_agg(ship_internal.iteration_json(h) ORDER BY n DESC), '[]'),
            'next_cursor', (SELECT min(n)::text WHERE EXISTS (
                SELECT FROM public.ship_iterations older
                WHERE older.intent_id = session_id AND older.iteration_n < min(n))))
        FROM (SELECT h, h.iteration_n AS n FROM public.ship_iterations h
              WHERE h.intent_id = session_id AND h.iteration_n < below
              ORDER BY h.iteration_n DESC LIMIT size) page);
END $$;

COMMENT ON FUNCTION ship_internal.api_list_iterations IS 'GET /v1/sessions/{id}/iterations.';

CREATE FUNCTION ship_internal.api_read_artifact(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    session_id uuid := (ship_internal.requested_session(request)).id;
    reply json;
BEGIN
    SELECT json_build_object('kind', kind, 'key', key, 'text', body) INTO reply
    FROM ship_internal.artifacts
    WHERE (intent_id, kind, key) = (session_id, request -> 'path' ->> 1, request -> 'path' ->> 2);
    IF NOT FOUND THEN
        RAISE 'this session has no such artifact' USING ERRCODE = 'no_data_found',
            HINT = 'Its iterations name those that it has. Old ones go after ship.evidence_retention.';
    END IF;
    RETURN reply;
END $$;

COMMENT ON FUNCTION ship_internal.api_read_artifact IS 'GET /v1/sessions/{id}/artifacts/{kind}/{key}.';

GRANT SELECT ON ship_internal.summaries TO ship_reader;
GRANT EXECUTE ON FUNCTION ship_internal.diagnosis_label, ship_internal.summaries_json, ship_internal.pipeline,
    ship_internal.session_json, ship_internal.api_read_session, ship_internal.matches_search,
    ship_internal.query_statuses, ship_internal.api_list_sessions, ship_internal.iteration_json,
    ship_internal.api_list_iterations, ship_internal.api_read_artifact TO ship_reader;
