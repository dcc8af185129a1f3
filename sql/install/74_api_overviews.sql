CREATE FUNCTION ship_internal.api_board(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    size int := ship_internal.query_number(request, 'limit', 25, 200);
    search text := ship_internal.query_text(request, 'q');
BEGIN
    PERFORM ship_internal.check_fields(request -> 'query', '{"limit": "string", "q": "string"}',
                                       'parameter');
    RETURN (
        WITH given_up AS (
            SELECT id, terminated_at FROM ship_internal.given_up
            WHERE ship_internal.matches_search(ref, title, search)
        ), placed (lane, id, moment) AS (
            SELECT CASE WHEN needs_person THEN 'needs_you'
                        WHEN working_on <> 'probe' THEN 'running' ELSE 'waiting' END, id, updated_at
            FROM ship_internal.diagnoses
            WHERE live AND kind <> 'errand' AND ship_internal.matches_search(ref, title, search)
            UNION ALL
            SELECT 'needs_you', id, terminated_at FROM given_up
            UNION ALL
            SELECT 'finished', id, terminated_at FROM ship_internal.diagnoses
            WHERE terminated_at > now() - CASE WHEN search IS NULL THEN interval '1 day' ELSE '7 days' END
              AND kind <> 'errand' AND status <> 'done'
              AND id NOT IN (SELECT id FROM given_up) AND ship_internal.matches_search(ref, title, search)
        )
        SELECT json_build_object(
            'runners', (SELECT count(*) FROM ship_internal.runners WHERE gone_at IS NULL),
            'lanes', json_agg(json_build_object(
                'lane', lanes.name,
                'total', (SELECT count(*) FROM placed WHERE lane = lanes.name),
                'items', ship_internal.summaries_json(ARRAY(
                    SELECT id FROM placed WHERE lane = lanes.name ORDER BY moment DESC, id LIMIT size))
            ) ORDER BY lanes.n))
        FROM unnest('{needs_you,running,waiting,finished}'::text[]) WITH ORDINALITY AS lanes (name, n));
END $$;

COMMENT ON FUNCTION ship_internal.api_board IS 'GET /v1/board, and ship watch: sessions in four lanes, the latest change first.';

CREATE FUNCTION ship_internal.api_insights(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    span int := ship_internal.query_number(request, 'days', 30, 90);
    first_day date := ship_internal.utc_day(now()) - span + 1;
BEGIN
    PERFORM ship_internal.check_fields(request -> 'query', '{"days": "string"}', 'parameter');
    RETURN (
        WITH totals AS (
            SELECT day, subject, label, sum(n) AS n, sum(usd) AS usd FROM ship_internal.tallies
            WHERE day >= first_day GROUP BY day, subject, label
        ), days AS (
            SELECT day,
                coalesce(json_object_agg(label, n) FILTER (WHERE subject = 'outcome'), '{}') AS outcomes,
                coalesce(sum(usd) FILTER (WHERE subject = 'spend'), 0) AS spent_usd,
                coalesce(sum(n) FILTER (WHERE subject = 'spend'), 0) AS agent_runs
            FROM (SELECT first_day + generate_series(0, span - 1) AS day) calendar
            LEFT JOIN totals USING (day) GROUP BY day
        ), savings AS (
            SELECT label AS reason, sum(n) AS runs_avoided FROM totals
            WHERE subject = 'saving' GROUP BY label
        ), flakes AS (
            SELECT owner, repo, check_name, signature, times, last_seen_at FROM public.ship_flakes
            ORDER BY times DESC, last_seen_at DESC LIMIT 10
        )
        SELECT json_build_object(
            'days', (SELECT json_agg(days ORDER BY day) FROM days),
            'savings', (SELECT coalesce(json_agg(savings ORDER BY runs_avoided DESC, reason), '[]')
                        FROM savings),
            'flakes', (SELECT coalesce(json_agg(flakes ORDER BY times DESC, last_seen_at DESC), '[]')
                       FROM flakes)));
END $$;

COMMENT ON FUNCTION ship_internal.api_insights IS 'GET /v1/insights: what the console charts.';

GRANT EXECUTE ON FUNCTION ship_internal.api_board, ship_internal.api_insights TO ship_reader;
