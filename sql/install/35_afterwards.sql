-- What ship still does for a session that has halted: it leaves the merge queue, and it keeps a
-- "ready" true until the pull request is merged or closed. Neither involves an agent.

CREATE FUNCTION ship_internal.leave_queue(session uuid, owner text, repo text, pr int, until timestamptz)
RETURNS void LANGUAGE sql AS $$
    SELECT ship_internal.queue_chore('dequeue', session::text, 0, owner, repo, session,
                                    jsonb_build_object('pr', pr, 'until', until));
$$;

COMMENT ON FUNCTION ship_internal.leave_queue IS 'Has a pull request taken out of the merge queue: now, and again at a time by which a request to join has arrived.';

CREATE FUNCTION ship_internal.prepare_dequeue(chore ship_internal.chores) RETURNS jsonb
LANGUAGE sql STABLE
RETURN (SELECT chore.args FROM public.ship_intents i WHERE i.id = chore.session AND i.status <> 'active');

COMMENT ON FUNCTION ship_internal.prepare_dequeue IS 'NULL once the session is resumed, since it then decides for itself.';

CREATE FUNCTION ship_internal.finish_dequeue(chore ship_internal.chores) RETURNS timestamptz
LANGUAGE sql
RETURN CASE WHEN (chore.args->>'until')::timestamptz > clock_timestamp() THEN (chore.args->>'until')::timestamptz END;

COMMENT ON FUNCTION ship_internal.finish_dequeue IS 'When to look once more, if ever.';

CREATE FUNCTION ship_internal.recheck(session jsonb, args jsonb, result jsonb) RETURNS jsonb
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'ship_recheck';

COMMENT ON FUNCTION ship_internal.recheck IS 'What a probe says of an ended session: afterwards (absent if it cannot say), detail, logins to look up, and the state.';

CREATE FUNCTION ship_internal.is_rechecked(session public.ship_intents) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN session.status = 'ready_awaiting_human_merge' AND session.final_state IS NOT NULL
    AND coalesce(session.afterwards, 'lapsed') = 'lapsed';

COMMENT ON FUNCTION ship_internal.is_rechecked IS 'Whether ship still watches this ended session''s pull request.';

-- An old pull request is looked at less often, but at least once an hour.
CREATE FUNCTION ship_internal.next_recheck(session public.ship_intents) RETURNS timestamptz
LANGUAGE sql
RETURN clock_timestamp() + greatest(
    current_setting('ship.poll_interval')::interval * CASE WHEN EXISTS (
        SELECT FROM ship_internal.repos r
        WHERE r.owner = session.owner AND r.repo = session.repo AND r.webhook_at > now() - interval '7 days')
        THEN 72 ELSE 8 END,
    least((now() - session.terminated_at) / 50, interval '1 hour'));

COMMENT ON FUNCTION ship_internal.next_recheck IS 'When to look again if no event comes.';

CREATE FUNCTION ship_internal.queue_recheck(session public.ship_intents, due timestamptz) RETURNS void
LANGUAGE sql AS $$
    SELECT ship_internal.queue_chore('recheck', session.id::text, 3, session.owner, session.repo, session.id, '{}', due);
$$;

COMMENT ON FUNCTION ship_internal.queue_recheck IS 'Has an ended session''s pull request probed by a time.';

CREATE FUNCTION ship_internal.recheck_soon(place ship_internal.repos, numbers int[], head text, base text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- The delay gathers a burst, and a push to the base has its pull requests take turns.
    PERFORM ship_internal.queue_recheck(ended.session,
        clock_timestamp() + current_setting('ship.retry_delay')::interval * ended.turn)
    FROM (SELECT i AS session, row_number() OVER () AS turn
          FROM ship_internal.names_of(place.owner, place.repo, place.github_id) n
          JOIN public.ship_intents i USING (owner, repo)
          WHERE ship_internal.is_rechecked(i)
            AND (i.pr_number = ANY (numbers) OR i.head_sha = head OR i.base_ref = base)) ended;
END $$;

COMMENT ON FUNCTION ship_internal.recheck_soon IS 'Takes an event for the ended sessions of these pull requests, at this commit or on this base.';

CREATE FUNCTION ship_internal.record_afterwards(session_id uuid, what text, detail text) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    UPDATE public.ship_intents i SET afterwards = what, afterwards_detail = detail, updated_at = clock_timestamp()
    WHERE i.id = session_id AND (i.afterwards, i.afterwards_detail) IS DISTINCT FROM (what, detail);
    IF FOUND THEN
        PERFORM ship_internal.sessions_changed(ARRAY[session_id]);
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.record_afterwards IS 'Records what became of an ended session''s pull request, and corrects its comment.';

CREATE FUNCTION ship_internal.prepare_recheck(chore ship_internal.chores) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    session public.ship_intents := (SELECT i FROM public.ship_intents i WHERE i.id = chore.session);
BEGIN
    IF ship_internal.is_rechecked(session) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    RETURN chore.args || jsonb_build_object('pr', session.pr_number, 'watch', (
        SELECT jsonb_agg(jsonb_build_object('path', path, 'etag', coalesce(chore.args->'etags'->>(n::int - 1), '')) ORDER BY n)
        FROM unnest(ARRAY['pulls/' || session.pr_number,
                          format('commits/%s/check-runs?per_page=100', session.head_sha),
                          format('commits/%s/status', session.head_sha)]) WITH ORDINALITY watched (path, n)));
END $$;

COMMENT ON FUNCTION ship_internal.prepare_recheck IS 'A probe that stops at unchanged ETags; NULL once there is nothing to watch.';

CREATE FUNCTION ship_internal.finish_recheck(chore ship_internal.chores, result jsonb) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    session public.ship_intents := (SELECT i FROM public.ship_intents i WHERE i.id = chore.session FOR NO KEY UPDATE);
    found jsonb;
BEGIN
    IF ship_internal.is_rechecked(session) IS NOT TRUE THEN
        RETURN NULL;
    ELSIF result ? 'unchanged' THEN
        RETURN ship_internal.next_recheck(session);
    END IF;
    found := ship_internal.recheck(to_jsonb(session), chore.args, result);
    UPDATE public.ship_intents SET final_state = found->'state' WHERE id = session.id AND chore.args ? 'people';
    -- ETags are kept only with a verdict, so that a probe which could not give one is repeated.
    UPDATE ship_internal.queue SET args = CASE
        WHEN found ? 'afterwards' THEN jsonb_build_object('etags', result->'etags', 'unless_unchanged', true)
        WHEN found->'logins' <> '[]' THEN jsonb_build_object('people', jsonb_build_object('logins', found->'logins'))
        ELSE jsonb_build_object('tries', coalesce((chore.args->>'tries')::int, 0) + 1) END
    WHERE id = chore.id;
    IF NOT found ? 'afterwards' THEN
        RETURN least(ship_internal.next_recheck(session), clock_timestamp()
            + current_setting('ship.retry_delay')::interval * 2 ^ least(coalesce((chore.args->>'tries')::int, 0), 20));
    END IF;
    PERFORM ship_internal.record_afterwards(session.id, nullif(found->>'afterwards', ''), coalesce(found->>'detail', ''));
    RETURN CASE WHEN found->>'afterwards' NOT IN ('merged', 'closed') THEN ship_internal.next_recheck(session) END;
END $$;

COMMENT ON FUNCTION ship_internal.finish_recheck IS 'Takes the probe, and says when to look again.';

CREATE FUNCTION ship_internal.follow_ending() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM ship_internal.queue_recheck(NEW, ship_internal.next_recheck(NEW));
    RETURN NULL;
END $$;

COMMENT ON FUNCTION ship_internal.follow_ending IS 'Begins to watch the pull request of a session that has ended as ready.';

CREATE TRIGGER follow_ending AFTER UPDATE OF status ON public.ship_intents
    FOR EACH ROW WHEN (NEW.status = 'ready_awaiting_human_merge' AND OLD.status <> NEW.status)
    EXECUTE FUNCTION ship_internal.follow_ending();

CREATE FUNCTION ship_internal.supersede(earlier uuid) RETURNS void
LANGUAGE sql AS $$
    SELECT ship_internal.record_afterwards(i.id, 'superseded', '')
    FROM public.ship_intents i WHERE i.id = earlier AND ship_internal.is_rechecked(i);
$$;

COMMENT ON FUNCTION ship_internal.supersede IS 'A new session speaks for the pull request now, so the earlier one''s "ready" is withdrawn.';

CREATE INDEX ship_intents_rechecked ON public.ship_intents (owner, repo)
    WHERE status = 'ready_awaiting_human_merge' AND coalesce(afterwards, 'lapsed') = 'lapsed';
