-- The rules under `follow` in ship.yml. The poll brings the rules and the pull requests that have
-- changed, and a webhook only brings it forward. An enlist chore then reads a likely one afresh.

CREATE FUNCTION ship_internal.read_rules(settings jsonb) RETURNS jsonb
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'ship_read_rules';

COMMENT ON FUNCTION ship_internal.read_rules IS 'The rules in these files, or the problem with them.';

CREATE FUNCTION ship_internal.uptake(rules jsonb, pull jsonb, people jsonb, requested boolean) RETURNS jsonb
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'ship_uptake';

COMMENT ON FUNCTION ship_internal.uptake IS 'Whether a rule fits, which one takes the pull request up, and whose access must be known first.';

CREATE FUNCTION ship_internal.sessions_on(owner text, repo text, number int) RETURNS SETOF public.ship_intents
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM ship_internal.names_of($1, $2) n JOIN public.ship_intents i USING (owner, repo)
    WHERE i.pr_number = number;
$$;

COMMENT ON FUNCTION ship_internal.sessions_on IS 'The sessions that have worked on a pull request, under any of the repository''s names.';

CREATE FUNCTION ship_internal.follow_on(owner text, repo text, number int) RETURNS ship_internal.follows
LANGUAGE sql STABLE AS $$
    SELECT f.* FROM ship_internal.names_of($1, $2) n JOIN ship_internal.follows f USING (owner, repo)
    WHERE f.pr_number = number ORDER BY f.ended_at DESC LIMIT 1;
$$;

COMMENT ON FUNCTION ship_internal.follow_on IS 'A pull request''s follow, which may have ended.';

CREATE FUNCTION ship_internal.judge_pull(watch ship_internal.watches, number int, pull jsonb, people jsonb)
RETURNS jsonb LANGUAGE sql AS $$
    SELECT ship_internal.uptake(watch.rules, pull, people, EXISTS (
        SELECT FROM ship_internal.sessions_on(watch.owner, watch.repo, number) i WHERE i.created_by_user <> 'ship.yml'));
$$;

COMMENT ON FUNCTION ship_internal.judge_pull IS 'Holds a pull request against its repository''s rules.';

CREATE FUNCTION ship_internal.rules_would_change(follow ship_internal.follows, fits boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN CASE
    WHEN follow.session IS NULL THEN fits
    WHEN follow.ended_at IS NULL THEN follow.by_rule AND NOT fits
    ELSE fits AND follow.standing IN ('closed', 'unmatched') END;

COMMENT ON FUNCTION ship_internal.rules_would_change IS 'Whether the rules may begin or end this follow. What a person followed or unfollowed stays so.';

CREATE FUNCTION ship_internal.queue_enlist(owner text, repo text, number int, due timestamptz) RETURNS void
LANGUAGE sql AS $$
    SELECT ship_internal.queue_chore('enlist', format('%s/%s#%s', owner, repo, number), 3, owner, repo, NULL,
        jsonb_build_object('pull', jsonb_build_object('pr', number)), due, 'inspect');
$$;

COMMENT ON FUNCTION ship_internal.queue_enlist IS 'Has a pull request read, and held against the rules.';

CREATE FUNCTION ship_internal.enlist_requested(session public.ship_intents) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM ship_internal.queue_enlist(session.owner, session.repo, session.pr_number, clock_timestamp())
    FROM ship_internal.watches w
    WHERE w.owner = session.owner AND w.repo = session.repo AND w.rules @> '[{"requested": true}]'
      AND session.pr_number IS NOT NULL AND NOT ship_internal.is_followed(session.id);
END $$;

COMMENT ON FUNCTION ship_internal.enlist_requested IS 'A session is news for the rule "requested", though its pull request has not changed.';

CREATE FUNCTION ship_internal.take_polled_rules(chore ship_internal.chores, result jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    read jsonb := ship_internal.read_rules(result->'settings');
    -- While the file is invalid there are no rules at all, so no follow begins or ends.
    fresh jsonb := CASE WHEN NOT read ? 'problem' THEN coalesce(read->'rules', '[]') END;
    watch ship_internal.watches;
BEGIN
    UPDATE ship_internal.watches w
    SET settings = coalesce(result#>>'{settings,version}', w.settings),
        rules = CASE WHEN read IS NULL THEN w.rules ELSE fresh END,
        sweeps = (w.sweeps AND NOT result ? 'open_pulls') OR (fresh IS NOT NULL AND fresh IS DISTINCT FROM w.rules)
    WHERE w.owner = chore.owner AND w.repo = chore.repo AND (read IS NOT NULL OR w.sweeps OR w.rules <> '[]')
    RETURNING * INTO watch;
    IF read IS NOT NULL THEN
        chore.kind := 'rules';
        chore.key := format('rules:%s/%s', chore.owner, chore.repo);
        PERFORM ship_internal.note_trouble(chore, read->>'problem');
        PERFORM ship_internal.look_at_base(chore.owner, chore.repo) WHERE ship_internal.sets_repair_base(result->'settings');
    END IF;
    -- A repository's existing pull requests take turns.
    PERFORM ship_internal.queue_enlist(chore.owner, chore.repo, likely.number,
        clock_timestamp() + current_setting('ship.retry_delay')::interval * (row_number() OVER () - 1))
    FROM (SELECT number FROM jsonb_array_elements(coalesce(result->'open_pulls', result->'pulls')) pull,
                 ship_internal.as_number(pull->>'number') number
          WHERE watch.rules IS NOT NULL AND number IS NOT NULL AND ship_internal.rules_would_change(
              ship_internal.follow_on(chore.owner, chore.repo, number),
              (ship_internal.judge_pull(watch, number, pull, '{}')->'fits')::boolean)) likely;
    RETURN watch.sweeps IS TRUE;
END $$;

COMMENT ON FUNCTION ship_internal.take_polled_rules IS 'Takes a poll''s rules and pull requests. True if the rules are new, so that every open one must be listed.';

CREATE FUNCTION ship_internal.take_up(owner text, repo text, number int) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    before ship_internal.follows := ship_internal.follow_on(owner, repo, number);
    newest public.ship_intents := (SELECT i FROM ship_internal.sessions_on(owner, repo, number) i ORDER BY i.created_at DESC LIMIT 1);
BEGIN
    IF newest.id IS NULL THEN
        PERFORM ship_internal.keep_follow(ship_internal.begin_session(
            format('%s/%s#%s', owner, repo, number), false, NULL, NULL, 'ship.yml'), true, 'ship.yml', true);
        RETURN;
    END IF;
    -- The last session's ending stands, unless it came only from the close or from the rules.
    PERFORM ship_internal.keep_follow(newest.id, false, 'ship.yml', true);
    IF newest.status = 'pr_closed' OR newest.afterwards = 'closed'
       OR (newest.id = before.session AND before.owns_session AND newest.terminated_at >= before.ended_at) THEN
        PERFORM ship_internal.start_next(ship_internal.follow_of(newest.id), 'A rule in ship.yml fits it again.');
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.take_up IS 'Follows an open pull request on behalf of a rule.';

CREATE FUNCTION ship_internal.finish_enlist(chore ship_internal.chores, result jsonb) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    number int := chore.args#>>'{pull,pr}';
    follow ship_internal.follows := ship_internal.follow_on(chore.owner, chore.repo, number);
    uptake jsonb := (SELECT ship_internal.judge_pull(w, number, result->'pull', coalesce(result->'people', '{}'))
                     FROM ship_internal.watches w WHERE w.owner = chore.owner AND w.repo = chore.repo);
    asked jsonb := coalesce(chore.args#>'{people,logins}', '[]');
BEGIN
    IF (result#>>'{pull,state}' = 'open' AND ship_internal.rules_would_change(follow, (uptake->'fits')::boolean)) IS NOT TRUE THEN
        RETURN NULL;
    ELSIF uptake->'fits' = 'false' THEN
        PERFORM ship_internal.let_go(follow.owner, follow.repo, number, 'unmatched', 'ship.yml');
    -- A mission or a repair has opened it, and has yet to hear its number.
    ELSIF EXISTS (SELECT FROM public.ship_intents i
                  WHERE i.head_sha = result#>>'{pull,head}' AND i.status IN ('active', 'paused')
                    AND i.owner = chore.owner AND i.repo = chore.repo AND i.pr_number IS NULL AND i.kind <> 'errand') THEN
        RETURN clock_timestamp() + current_setting('ship.poll_interval')::interval;
    ELSIF uptake->'rule' <> '0' THEN
        PERFORM ship_internal.take_up(chore.owner, chore.repo, number);
    ELSIF NOT asked @> (uptake->'logins') THEN
        UPDATE ship_internal.queue
        SET args = args || jsonb_build_object('people', jsonb_build_object('logins', asked || (uptake->'logins')))
        WHERE id = chore.id;
        RETURN clock_timestamp();
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION ship_internal.finish_enlist IS 'Begins or ends a follow as the rules say, or asks who has write access.';

CREATE FUNCTION ship_internal.ingest_for_rules(place ship_internal.repos, event text, payload jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    watch ship_internal.watches := (SELECT w FROM ship_internal.watches w WHERE w.owner = place.owner AND w.repo = place.repo);
BEGIN
    IF event = 'push' THEN
        PERFORM ship_internal.poll_now(place.owner, place.repo, now())
        WHERE payload->>'ref' = 'refs/heads/' || (payload#>>'{repository,default_branch}')
          AND (watch.settings <> '' OR payload @? '$.commits[*].*[*] ? (@ == "ship.yml" || @ == "ship.yaml")');
    ELSIF watch.owner IS NULL THEN
        PERFORM ship_internal.poll_now(place.owner, place.repo, now()) WHERE payload->>'action' = 'opened';
    ELSIF watch.rules <> '[]' AND payload->>'action' IN ('opened', 'reopened', 'edited', 'labeled', 'unlabeled',
                                                         'ready_for_review', 'converted_to_draft') THEN
        PERFORM ship_internal.poll_now(place.owner, place.repo, now());
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.ingest_for_rules IS 'Brings the poll forward for an event that may change the rules, or what they make of a pull request.';
