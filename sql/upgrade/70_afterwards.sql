-- 0.1.0 stopped looking when a session ended. The newest session of each pull request that ended
-- within a month, ready or in need of a person, is looked at again, one every two seconds.
SELECT ship_internal.queue_recheck(i, now() + interval '2 s' * row_number() OVER (ORDER BY i.terminated_at DESC))
FROM public.ship_intents i
WHERE ship_internal.is_rechecked(i) AND i.terminated_at > now() - interval '30 days'
  AND NOT EXISTS (SELECT FROM public.ship_intents later
                  WHERE (later.owner, later.repo, later.pr_number) = (i.owner, i.repo, i.pr_number)
                    AND later.created_at > i.created_at);
