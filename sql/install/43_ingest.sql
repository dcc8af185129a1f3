-- Webhooks. An event never decides anything: it makes sessions due, or brings a command.

CREATE FUNCTION ship_internal.event_topic(event text, payload jsonb) RETURNS text
LANGUAGE sql IMMUTABLE RETURN CASE
    WHEN event = 'pull_request' AND payload->>'action' IN ('opened', 'synchronize', 'closed', 'reopened', 'edited',
        'ready_for_review', 'converted_to_draft', 'enqueued', 'dequeued', 'auto_merge_enabled',
        'auto_merge_disabled', 'review_request_removed', 'review_requested', 'unlabeled') THEN 'pull_request'
    WHEN event = 'pull_request_review_thread' THEN 'pull_request'
    WHEN event IN ('pull_request_review', 'pull_request_review_comment') THEN 'review'
    WHEN event IN ('pull_request', 'issues') AND payload->>'action' = 'labeled' THEN 'label'
    WHEN event = 'issues' AND payload->>'action' IN ('closed', 'deleted', 'transferred') THEN 'ticket'
    WHEN event = 'issue_comment' AND payload->>'action' IN ('created', 'edited', 'deleted') THEN 'comment'
    WHEN event IN ('check_run', 'check_suite', 'workflow_run') AND payload->>'action' IN
        ('created', 'requested', 'rerequested', 'in_progress', 'completed') THEN 'check'
    WHEN event IN ('deployment', 'deployment_status') THEN 'deployment'
    WHEN event IN ('status', 'push') THEN event
    WHEN event = 'repository' AND payload->>'action' IN ('renamed', 'transferred') THEN 'rename'
END;

COMMENT ON FUNCTION ship_internal.event_topic IS 'What an event is about; NULL if ship has no use for it.';

CREATE FUNCTION ship_internal.wake_soon(ids uuid[]) RETURNS int
LANGUAGE plpgsql SET lock_timeout = '250ms' AS $$
BEGIN
    IF ids = '{}' THEN
        RETURN 0;
    ELSIF NOT EXISTS (SELECT FROM ship_internal.chores t WHERE t.session = ANY (ids) AND t.kind = 'wake') THEN
        BEGIN
            RETURN ship_internal.wake(ids);
        EXCEPTION WHEN lock_not_available THEN
            NULL;
        END;
    END IF;
    -- The key is random, since meeting another event's chore would mean a wait for that one.
    PERFORM ship_internal.queue_chore('wake', gen_random_uuid()::text, 0, '', '', s.id) FROM unnest(ids) s (id)
    WHERE NOT EXISTS (SELECT FROM ship_internal.chores t WHERE t.session = s.id AND t.kind = 'wake');
    RETURN cardinality(ids);
END $$;

COMMENT ON FUNCTION ship_internal.wake_soon IS 'Wakes sessions. If someone''s open transaction holds one, a chore does so later, and the webhooks behind this one need not wait.';

CREATE FUNCTION ship_internal.prepare_wake(chore ship_internal.chores) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM public.ship_continuations WHERE intent_id = chore.session FOR UPDATE NOWAIT;
    PERFORM ship_internal.wake(ARRAY[chore.session]);
    RETURN NULL;
END $$;

COMMENT ON FUNCTION ship_internal.prepare_wake IS 'Wakes a session once it is free, which leaves a runner nothing to do.';

CREATE FUNCTION ship_internal.wake_matching(place ship_internal.repos, numbers int[], head text)
RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(
        SELECT i.id FROM ship_internal.names_of(place.owner, place.repo, place.github_id) n
        CROSS JOIN unnest(numbers) number
        CROSS JOIN LATERAL (SELECT id FROM public.ship_intents
                            WHERE owner = n.owner AND repo = n.repo AND pr_number = number
                              AND status IN ('active', 'paused') LIMIT 1) i
        UNION
        SELECT i.id FROM (SELECT id, owner, repo FROM public.ship_intents
                          WHERE head_sha = nullif(head, '') AND status IN ('active', 'paused') OFFSET 0) i
        JOIN ship_internal.names_of(place.owner, place.repo, place.github_id) n USING (owner, repo));
BEGIN
    IF ids = '{}' THEN
        PERFORM ship_internal.recheck_soon(place, numbers, head);
    END IF;
    RETURN ship_internal.wake_soon(ids);
END $$;

COMMENT ON FUNCTION ship_internal.wake_matching IS 'Wakes the sessions of these pull requests, and those at this commit.';

CREATE FUNCTION ship_internal.awaiting_base(place ship_internal.repos, branches text[]) RETURNS uuid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT c.intent_id FROM public.ship_continuations c
        CROSS JOIN LATERAL (SELECT * FROM public.ship_intents WHERE id = c.intent_id LIMIT 1) i
        WHERE 'base' = ANY (c.wait_for) AND i.base_ref = ANY (branches)
          AND (i.owner, i.repo) IN (SELECT * FROM ship_internal.names_of(place.owner, place.repo, place.github_id))
        ORDER BY c.wake_at);
END $$;

COMMENT ON FUNCTION ship_internal.awaiting_base IS 'The sessions that wait for CI on one of these base branches, soonest due first.';

CREATE FUNCTION ship_internal.resting_on_base(place ship_internal.repos, branch text) RETURNS uuid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT i.id FROM ship_internal.names_of(place.owner, place.repo, place.github_id) n
        CROSS JOIN LATERAL (SELECT id FROM public.ship_intents
                            WHERE base_ref = branch AND owner = n.owner AND repo = n.repo
                              AND status = 'active' OFFSET 0) i
        CROSS JOIN LATERAL (SELECT wait_for, wake_at FROM public.ship_continuations
                            WHERE intent_id = i.id AND action = 'probe' LIMIT 1) c
        ORDER BY 'base' = ANY (c.wait_for) DESC, c.wake_at);
END $$;

COMMENT ON FUNCTION ship_internal.resting_on_base IS 'The sessions that a push to this base could put behind or in conflict. A busy one probes soon anyway.';

CREATE FUNCTION ship_internal.wake_in_turn(ids uuid[]) RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
    at_once CONSTANT int := 10;
    spacing CONSTANT interval := '5 seconds';
BEGIN
    IF cardinality(ids) <= at_once THEN
        RETURN ship_internal.wake_soon(ids);
    END IF;
    -- A crowd takes turns. Those soonest due come first and keep their turn, so the rate of probes
    -- is the same however often the base moves.
    UPDATE public.ship_continuations c SET wake_at = least(c.wake_at, turn.at), recheck_at = NULL
    FROM (SELECT waiting.intent_id, now() + spacing * t.n AS at
          FROM unnest(ids) WITH ORDINALITY t (id, n)
          JOIN public.ship_continuations waiting ON waiting.intent_id = t.id
          WHERE waiting.lease IS NULL AND waiting.action = 'probe'
            AND (waiting.wake_at > now() + spacing * t.n OR waiting.recheck_at IS NOT NULL)
          FOR UPDATE OF waiting SKIP LOCKED) turn
    WHERE c.intent_id = turn.intent_id;
    PERFORM ship_internal.work_due(now() + spacing);
    RETURN cardinality(ids);
END $$;

COMMENT ON FUNCTION ship_internal.wake_in_turn IS 'Wakes sessions without a storm of probes.';

CREATE FUNCTION ship_internal.is_ghost(run jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN public.ship_judge_run(run, '[]') = 'ghost';
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN false;
END $$;

COMMENT ON FUNCTION ship_internal.is_ghost IS 'Whether a webhook''s run is one that GitHub made up and failed by itself.';

CREATE FUNCTION ship_internal.ingest_check(place ship_internal.repos, event text, payload jsonb)
RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    run jsonb := payload->event;
    woken int;
BEGIN
    IF event = 'workflow_run' AND run->>'conclusion' <> 'success' AND ship_internal.is_ghost(run) THEN
        INSERT INTO ship_internal.savings (owner, repo, reason, key, intent_id)
        SELECT place.owner, place.repo, 'ghost', run->>'id',
               (SELECT i.id FROM public.ship_intents i
                WHERE i.head_sha = run->>'head_sha' AND i.owner = place.owner AND i.repo = place.repo
                  AND i.status IN ('active', 'paused') LIMIT 1)
        WHERE ship_internal.as_id(run->'id') IS NOT NULL
        ON CONFLICT DO NOTHING;
        RETURN 0;
    END IF;
    -- A ghost's suite looks like a broken workflow's. Only the run's own event tells them apart.
    IF event = 'check_suite' AND run->>'conclusion' = 'startup_failure' THEN
        RETURN 0;
    END IF;
    woken := ship_internal.wake_matching(place, ARRAY(
        -- GitHub also lists other repositories' pull requests that have this branch as their head.
        SELECT ship_internal.as_number(pr->>'number') FROM jsonb_path_query(run, '$.pull_requests[*]') pr
        WHERE coalesce(ship_internal.as_id(pr#>'{base,repo,id}') = place.github_id, true)),
        run->>'head_sha');
    IF woken = 0 AND payload->>'action' = 'completed' AND event <> 'check_run' THEN
        woken := ship_internal.wake_in_turn(ship_internal.awaiting_base(place, ARRAY[run->>'head_branch']));
    END IF;
    RETURN woken;
END $$;

COMMENT ON FUNCTION ship_internal.ingest_check IS 'Takes a check_run, check_suite or workflow_run event.';

CREATE FUNCTION ship_internal.ingest_status(place ship_internal.repos, payload jsonb) RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
    woken int := ship_internal.wake_matching(place, '{}', payload->>'sha');
BEGIN
    IF woken = 0 AND payload->>'state' <> 'pending' THEN
        woken := ship_internal.wake_in_turn(ship_internal.awaiting_base(place, ARRAY(
            SELECT branch->>'name' FROM jsonb_path_query(payload, '$.branches[*]') branch
            WHERE branch#>>'{commit,sha}' = payload->>'sha')));
    END IF;
    RETURN woken;
END $$;

COMMENT ON FUNCTION ship_internal.ingest_status IS 'Takes a commit status, which names no pull request.';

CREATE FUNCTION ship_internal.ingest_review(place ship_internal.repos, event text, payload jsonb)
RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    is_review boolean := event = 'pull_request_review';
    item jsonb := payload->CASE WHEN is_review THEN 'review' ELSE 'comment' END;
    number int := ship_internal.as_number(payload#>>'{pull_request,number}');
    woken int;
BEGIN
    -- GitHub wraps each reply, ship's too, in an empty review. The comment has an event of its own.
    IF ship_internal.is_own_post(item)
       OR (is_review AND lower(item->>'state') = 'commented' AND coalesce(item->>'body', '') = '') THEN
        RETURN 0;
    END IF;
    woken := ship_internal.wake_matching(place, ARRAY[number], NULL);
    IF payload->>'action' IN ('submitted', 'created') THEN
        PERFORM ship_internal.record_command(place.owner, place.repo, number, false,
            CASE WHEN is_review THEN 'review' ELSE 'review_comment' END, item);
    END IF;
    RETURN woken;
END $$;

COMMENT ON FUNCTION ship_internal.ingest_review IS 'Takes a review or a review comment, and any command in it.';

CREATE FUNCTION ship_internal.ingest_comment(place ship_internal.repos, payload jsonb) RETURNS int
LANGUAGE plpgsql AS $$
DECLARE
    number int := ship_internal.as_number(payload#>>'{issue,number}');
    live public.ship_intents;
BEGIN
    live := ship_internal.live_session(place.owner, place.repo, number);
    IF payload->>'action' = 'created' THEN
        PERFORM ship_internal.record_command(place.owner, place.repo, number,
            payload#>>'{issue,pull_request}' IS NULL, 'comment', payload->'comment');
    END IF;
    -- A deletion can arrive before the runner has reported the new comment's id.
    IF payload->>'action' = 'deleted' AND coalesce(live.tracking_comment_id = ship_internal.as_id(payload#>'{comment,id}'),
        strpos(payload#>>'{comment,body}', ship_internal.marked('', ship_internal.comment_name(live))->>'marker') > 0) THEN
        PERFORM ship_internal.comment_deleted(live);
    END IF;
    RETURN CASE WHEN ship_internal.is_own_post(payload->'comment') THEN 0
                WHEN live.id IS NOT NULL THEN ship_internal.wake_soon(ARRAY[live.id])
                ELSE ship_internal.wake_matching(place, ARRAY[number], NULL) END;
END $$;

COMMENT ON FUNCTION ship_internal.ingest_comment IS 'Takes a comment, which may be feedback or a command, or the deletion of a tracking comment.';

CREATE FUNCTION ship_internal.ingest_label(place ship_internal.repos, payload jsonb) RETURNS int
LANGUAGE plpgsql AS $$
BEGIN
    -- The payload lacks the event's id, without which a poll would take the label a second time.
    -- So the poll is the only way in, and the webhook brings it forward.
    IF EXISTS (SELECT FROM ship_internal.read_command(payload#>>'{label,name}', true) said
               WHERE said.verb IS NOT NULL OR said.problem IS NOT NULL) THEN
        PERFORM ship_internal.poll_now(place.owner, place.repo, greatest(
            least(ship_internal.as_time(coalesce(payload->'issue', payload->'pull_request')->>'updated_at'),
                  now()),
            now() - interval '1 hour') - interval '2 seconds');
    END IF;
    RETURN ship_internal.wake_matching(place, ARRAY[ship_internal.as_number(payload#>>'{pull_request,number}')], NULL);
END $$;

COMMENT ON FUNCTION ship_internal.ingest_label IS 'Takes a label, which may hold a merge. One that is a command is fetched at once.';

CREATE FUNCTION ship_internal.ingest_rename(place ship_internal.repos) RETURNS int
LANGUAGE sql AS $$
    SELECT ship_internal.wake_in_turn(ARRAY(
        SELECT i.id FROM ship_internal.names_of(place.owner, place.repo, place.github_id) n
        JOIN public.ship_intents i USING (owner, repo)
        WHERE (n.owner, n.repo) <> (place.owner, place.repo) AND i.status IN ('active', 'paused')));
$$;

COMMENT ON FUNCTION ship_internal.ingest_rename IS 'Wakes the sessions that know a repository by another name. The event may be late, so each asks GitHub for the name.';

CREATE FUNCTION ship_internal.note_webhook(place ship_internal.repos) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- Once an hour is enough, and keeps a burst of webhooks from queueing on this row.
    IF NOT EXISTS (SELECT FROM ship_internal.repos r
                   WHERE r.owner = place.owner AND r.repo = place.repo
                     AND r.webhook_at > now() - interval '1 hour'
                     AND (r.github_id = place.github_id OR place.github_id IS NULL)) THEN
        INSERT INTO ship_internal.repos AS r (owner, repo, github_id, webhook_at)
        VALUES (place.owner, place.repo, place.github_id, now())
        ON CONFLICT (owner, repo) DO UPDATE
            SET webhook_at = excluded.webhook_at, github_id = coalesce(excluded.github_id, r.github_id);
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.note_webhook IS 'Records that a repository''s webhooks arrive.';

CREATE FUNCTION public.ship_ingest(event text, delivery text, payload jsonb) RETURNS int
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    topic text := ship_internal.event_topic(event, payload);
    named record := ship_internal.as_repo(coalesce(payload#>>'{repository,full_name}',
        (payload#>>'{repository,owner,login}') || '/' || (payload#>>'{repository,name}')));
    place ship_internal.repos;
    woken int;
BEGIN
    IF topic IS NULL OR named.owner IS NULL THEN
        RETURN 0;
    END IF;
    IF delivery <> '' THEN
        INSERT INTO ship_internal.deliveries (id) VALUES (left(delivery, 200)) ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            RETURN 0;
        END IF;
    END IF;
    place.owner := named.owner;
    place.repo := named.repo;
    place.github_id := ship_internal.as_id(payload#>'{repository,id}');
    CASE topic
        WHEN 'check' THEN woken := ship_internal.ingest_check(place, event, payload);
        WHEN 'status' THEN woken := ship_internal.ingest_status(place, payload);
        WHEN 'review' THEN woken := ship_internal.ingest_review(place, event, payload);
        WHEN 'comment' THEN woken := ship_internal.ingest_comment(place, payload);
        WHEN 'label' THEN woken := ship_internal.ingest_label(place, payload);
        WHEN 'rename' THEN woken := ship_internal.ingest_rename(place);
        WHEN 'deployment' THEN woken := ship_internal.wake_matching(place, '{}', payload#>>'{deployment,sha}');
        WHEN 'pull_request' THEN woken := ship_internal.wake_matching(place, ARRAY[ship_internal.as_number(
            coalesce(payload#>>'{pull_request,number}', payload->>'number'))], NULL);
            PERFORM ship_internal.recheck_soon(place, ARRAY[ship_internal.as_number(payload#>>'{pull_request,number}')], NULL)
            WHERE woken > 0 AND payload->>'action' = 'synchronize';
        WHEN 'ticket' THEN woken := ship_internal.wake_soon(array_remove(ARRAY[(ship_internal.live_session(
            place.owner, place.repo, ship_internal.as_number(payload#>>'{issue,number}'))).id], NULL));
        WHEN 'push' THEN woken := ship_internal.wake_matching(place, '{}', payload->>'before')
            + ship_internal.wake_in_turn(ship_internal.resting_on_base(
                place, substring(payload->>'ref' FROM '^refs/heads/(.+)')));
            PERFORM ship_internal.recheck_in_turn(place, substring(payload->>'ref' FROM '^refs/heads/(.+)'));
    END CASE;
    IF event IN ('pull_request', 'push') THEN
        PERFORM ship_internal.ingest_for_rules(place, event, payload);
    ELSIF event IN ('workflow_run', 'check_suite', 'status') THEN
        PERFORM ship_internal.ingest_base(place, event, payload);
    END IF;
    PERFORM ship_internal.note_webhook(place);
    RETURN woken;
END $$;

COMMENT ON FUNCTION public.ship_ingest IS 'Takes a GitHub webhook whose signature has been checked. Returns how many sessions it woke: 0 for a repeat, or an event that ship has no use for.';
GRANT EXECUTE ON FUNCTION public.ship_ingest TO ship_runner;
