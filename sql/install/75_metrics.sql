CREATE FUNCTION ship_internal.metric_label(name text, value text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN name || '="' || replace(replace(replace(value, E'\\', E'\\\\'), '"', E'\\"'), E'\n', E'\\n') || '"';

COMMENT ON FUNCTION ship_internal.metric_label IS 'A label in Prometheus''s text format.';

CREATE VIEW ship_internal.metric_samples (name, labels, value) AS
WITH live AS (
    SELECT status, diagnosis, needs_person, count(*) AS n FROM ship_internal.diagnoses
    WHERE live GROUP BY status, diagnosis, needs_person
), totals AS (
    SELECT subject, label, sum(n) AS n, sum(usd) AS usd FROM ship_internal.tallies GROUP BY subject, label
), due AS (
    SELECT c.heavy, count(*) AS n, min(c.wake_at) AS since
    FROM public.ship_continuations c JOIN public.ship_intents i ON i.id = c.intent_id
    WHERE c.lease IS NULL AND c.wake_at <= now() AND i.status = 'active' GROUP BY c.heavy
), queues AS (
    SELECT ship_internal.metric_label('queue', queue) AS labels, coalesce(n, 0) AS n,
        coalesce(extract(epoch FROM now() - since), 0) AS lag
    FROM (VALUES (false, 'quick'), (true, 'agent')) kinds (heavy, queue) LEFT JOIN due USING (heavy)
), budgets AS (
    SELECT ship_internal.metric_label('credential', credential) || ','
            || ship_internal.metric_label('resource', resource) AS labels,
        CASE WHEN reset_at > now() THEN remaining ELSE quota END AS remaining, quota
    FROM ship_internal.budgets
)
SELECT 'ship_sessions', ship_internal.metric_label('status', status), sum(n)
FROM (SELECT to_status, 0 FROM ship_internal.transitions()
      UNION ALL SELECT status, n FROM live
      UNION ALL SELECT label, n FROM totals WHERE subject = 'outcome') counted (status, n)
GROUP BY status
UNION ALL SELECT 'ship_live_sessions', ship_internal.metric_label('diagnosis', diagnosis), sum(n)
FROM live GROUP BY diagnosis
UNION ALL SELECT 'ship_stuck_sessions', NULL,
    coalesce(sum(n), 0) + (SELECT count(*) FROM ship_internal.given_up)
FROM live WHERE needs_person
UNION ALL SELECT 'ship_queue_length', labels, n FROM queues
UNION ALL SELECT 'ship_queue_lag_seconds', labels, lag FROM queues
UNION ALL SELECT 'ship_runners', NULL, count(*) FROM ship_internal.runners WHERE gone_at IS NULL
UNION ALL SELECT 'ship_spend_dollars', NULL, coalesce(sum(usd), 0) FROM totals WHERE subject = 'spend'
UNION ALL SELECT 'ship_agent_runs_avoided_total', ship_internal.metric_label('reason', label), n
FROM totals WHERE subject = 'saving'
UNION ALL SELECT 'ship_github_rate_remaining', labels, remaining FROM budgets
UNION ALL SELECT 'ship_github_rate_limit', labels, quota FROM budgets;

COMMENT ON VIEW ship_internal.metric_samples IS 'The numbers of /metrics.';

CREATE FUNCTION ship_internal.api_metrics(request jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    RETURN (
        SELECT string_agg(format(E'# HELP %1$s %2$s\n# TYPE %1$s %3$s\n%4$s', name, help, type, lines),
                          '' ORDER BY name)
        FROM (VALUES
            ('ship_sessions', 'gauge', 'Sessions by status, since the start.'),
            ('ship_live_sessions', 'gauge', 'Live sessions by the diagnosis of ship_why.'),
            ('ship_stuck_sessions', 'gauge', 'Sessions that need a person.'),
            ('ship_queue_length', 'gauge', 'Due actions that no runner has taken.'),
            ('ship_queue_lag_seconds', 'gauge', 'How long the oldest of them has been due.'),
            ('ship_runners', 'gauge', 'Runners that are up.'),
            ('ship_spend_dollars', 'gauge', 'All that agents have cost. It falls when an estimate is corrected.'),
            ('ship_agent_runs_avoided_total', 'counter', 'Red runs that launched no agent.'),
            ('ship_github_rate_remaining', 'gauge', 'What is left of a GitHub rate limit.'),
            ('ship_github_rate_limit', 'gauge', 'The size of a GitHub rate limit.')
        ) families (name, type, help)
        JOIN (SELECT name, string_agg(concat(name, '{' || labels || '}', ' ', value, E'\n'), ''
                                      ORDER BY labels) AS lines
              FROM ship_internal.metric_samples GROUP BY name) samples USING (name));
END $$;

COMMENT ON FUNCTION ship_internal.api_metrics IS 'GET /metrics, in Prometheus''s text format.';

GRANT SELECT ON ship_internal.metric_samples TO ship_reader;
GRANT EXECUTE ON FUNCTION ship_internal.metric_label, ship_internal.api_metrics TO ship_reader;

CREATE FUNCTION ship_internal.api_health(request jsonb) RETURNS json
LANGUAGE sql STABLE
RETURN json_build_object('status', 'ok');

COMMENT ON FUNCTION ship_internal.api_health IS 'GET /healthz: an answer shows that the database and the extension are there.';

GRANT EXECUTE ON FUNCTION ship_internal.api_health TO ship_reader;
