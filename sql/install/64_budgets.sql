CREATE INDEX ship_iterations_paid_by_end ON public.ship_iterations (finished_at) WHERE cost_usd <> 0;

-- A claim leases several agents at once. Each counts only once its budget has been reserved.
CREATE VIEW ship_internal.day_spend AS
SELECT i.owner, i.repo, t.cost_usd AS spent_usd, 0 AS reserved_usd
FROM public.ship_iterations t JOIN public.ship_intents i ON i.id = t.intent_id
WHERE t.cost_usd <> 0 AND t.finished_at > now() - interval '24 hours'
UNION ALL
SELECT owner, repo, 0, coalesce((args->>'reserved_usd')::numeric, 0)
FROM ship_internal.queue WHERE priority = 6 AND lease IS NOT NULL AND action = 'agent';

COMMENT ON VIEW ship_internal.day_spend IS 'A row for each cost of the last 24 hours, and for each running agent.';

CREATE VIEW public.ship_budgets AS
WITH used AS (
    SELECT owner, repo, coalesce(sum(spent_usd), 0) AS spent_usd, coalesce(sum(reserved_usd), 0) AS reserved_usd
    FROM (SELECT * FROM ship_internal.day_spend
          UNION ALL
          SELECT owner, repo, 0, 0 FROM public.ship_intents WHERE status IN ('active', 'paused')) amounts
    GROUP BY GROUPING SETS ((), (owner, repo))
), capped AS (
    SELECT used.*, least(current_setting('ship.max_daily_spend_usd')::numeric, (
        SELECT (i.config #>> '{limits,maxDailySpendUsd}')::numeric FROM public.ship_intents i
        WHERE (i.owner, i.repo) = (used.owner, used.repo) ORDER BY i.created_at DESC LIMIT 1)) AS cap_usd
    FROM used
)
SELECT owner, repo, cap_usd, spent_usd, reserved_usd,
    greatest(0, least(cap_usd - spent_usd - reserved_usd,
                      min(cap_usd - spent_usd - reserved_usd) FILTER (WHERE owner IS NULL) OVER ())) AS left_usd
FROM capped;

COMMENT ON VIEW public.ship_budgets IS 'What is left of the daily caps: a row for the installation, whose owner is NULL, and one for each repository in use. reserved_usd is the budgets of running agents.';

GRANT SELECT ON public.ship_budgets TO ship_reader;
