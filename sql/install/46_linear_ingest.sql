-- Linear's webhooks. As with GitHub's, an event only wakes a session or brings a command.

-- Linear tells a mention from a delegation only by the thread's first comment, which for a
-- delegation it writes itself. If that comment is another person's, the mention's words are missing.
CREATE FUNCTION ship_internal.linear_agent_post(payload jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    thread jsonb := payload->'agentSession';
    activity jsonb := payload->'agentActivity';
    opening text := thread#>>'{comment,body}';
    is_mention boolean := thread->>'sourceCommentId' IS NOT NULL OR thread#>>'{sourceMetadata,type}' = 'comment';
BEGIN
    IF payload->>'action' = 'prompted' THEN
        RETURN jsonb_build_object('id', coalesce(activity->>'sourceCommentId', activity->>'id'),
            'user', activity->'user', 'createdAt', activity->'createdAt',
            'body', CASE activity->>'signal' WHEN 'stop' THEN 'stop' ELSE activity#>>'{content,body}' END);
    END IF;
    RETURN jsonb_build_object('user', thread->'creator', 'createdAt', thread->'createdAt') || CASE
        WHEN opening IS NULL OR opening LIKE 'This thread is for an agent session%' OR thread#>>'{comment,userId}' IS NULL
            THEN jsonb_build_object('id', thread->'id', 'body', CASE WHEN is_mention IS NOT TRUE THEN 'bot:ship' END)
        WHEN thread#>>'{comment,userId}' = thread->>'creatorId'
            THEN jsonb_build_object('id', thread#>'{comment,id}', 'body', opening)
        ELSE jsonb_build_object('id', thread->'id') END;
END $$;

COMMENT ON FUNCTION ship_internal.linear_agent_post IS 'What an agent session''s event says, and who says it, in the form of a comment.';

CREATE FUNCTION ship_internal.holds_command(words text) RETURNS boolean
LANGUAGE sql STABLE RETURN EXISTS (
    SELECT FROM ship_internal.read_command(words, false) said WHERE said.verb IS NOT NULL OR said.problem IS NOT NULL);

COMMENT ON FUNCTION ship_internal.holds_command IS 'Whether a comment is addressed to ship.';

-- All words in an agent session are for ship, whatever the app is called. A bare mention starts it.
CREATE FUNCTION ship_internal.linear_addressed(words text) RETURNS text
LANGUAGE sql STABLE RETURN CASE
    WHEN words ~ '^[[:space:]]*@[^[:space:]]+[[:space:]]*$' THEN 'bot:ship'
    WHEN ship_internal.holds_command(words) THEN words
    ELSE current_setting('ship.trigger_phrase') || ' ' || regexp_replace(words, '^[[:space:]]*(@[^[:space:]]+[[:space:]]+)?', '') END;

COMMENT ON FUNCTION ship_internal.linear_addressed IS 'Words in an agent session, as a comment would have to put them.';

CREATE FUNCTION ship_internal.linear_key(issue jsonb, agent_session text) RETURNS text
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    live_key text := (
        SELECT known FROM (SELECT i.key FROM ship_internal.linear_issues i WHERE i.id = issue->>'id'
                           UNION SELECT jsonb_path_query(issue, '$.previousIdentifiers[*]') #>> '{}'
                           UNION SELECT issue->>'identifier') keys (known)
        WHERE (ship_internal.live_on_key(known)).id IS NOT NULL LIMIT 1);
    key text := coalesce(live_key, issue->>'identifier');
BEGIN
    IF coalesce(live_key, agent_session) IS NOT NULL THEN
        INSERT INTO ship_internal.linear_issues AS i VALUES (issue->>'id', key, agent_session)
        ON CONFLICT (id) DO UPDATE SET key = excluded.key, agent_session = coalesce(excluded.agent_session, i.agent_session);
    END IF;
    RETURN key;
END $$;

COMMENT ON FUNCTION ship_internal.linear_key IS 'The key by which ship knows an issue. Remembers its agent session, if one is given.';

CREATE FUNCTION ship_internal.take_linear_command(key text, post jsonb, agent_session text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    live public.ship_intents := ship_internal.live_on_key(key);
    place public.ship_linear_teams := (SELECT t FROM public.ship_linear_teams t WHERE t.team = split_part(key, '-', 1));
    login text := ship_internal.linear_author(post);
    objection text := CASE
        WHEN login IS NULL THEN 'Only people whom ship''s operator has listed can command it. The operator adds one with `ship_linear_person`.'
        WHEN coalesce(live.repo, place.repo) IS NULL THEN 'This team has no repository. ship''s operator names one with `ship_linear_team`.'
        WHEN post->>'body' IS NULL THEN 'Linear did not pass your words on. Reply here with what to do, or with `bot:ship` to start.' END;
BEGIN
    IF objection IS NULL THEN
        PERFORM ship_internal.record_command(coalesce(live.owner, place.owner), coalesce(live.repo, place.repo), 0, true, 'Linear_message',
            jsonb_build_object('id', ship_internal.linear_number(post->>'id'), 'created_at', post->'createdAt',
                               'body', ship_internal.linear_addressed(post->>'body'),
                               'user', jsonb_build_object('type', 'User', 'login', login)), 'linear', key);
    ELSE
        PERFORM ship_internal.queue_chore('post', 'linear:' || (post->>'id'), 2, '', '', args => ship_internal.linear_words(
            key, post->>'id', '**Not taken.** ' || objection, agent_session,
            CASE agent_session WHEN ship_internal.linear_agent_session(key) THEN ship_internal.linear_activity_type(live) ELSE 'error' END));
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.take_linear_command IS 'Hands a listed person''s command to the path that GitHub''s take, or says why not.';

CREATE FUNCTION public.ship_ingest_linear(payload jsonb) RETURNS int
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    event text := (payload->>'type') || ':' || (payload->>'action');
    issue jsonb := CASE payload->>'type' WHEN 'Issue' THEN payload->'data' WHEN 'Comment' THEN payload#>'{data,issue}' END;
    post jsonb := CASE payload->>'type' WHEN 'Comment' THEN payload->'data' END;
    agent_session text;
    key text;
    live uuid;
BEGIN
    IF event IN ('AgentSessionEvent:created', 'AgentSessionEvent:prompted') THEN
        issue := payload#>'{agentSession,issue}';
        agent_session := payload#>>'{agentSession,id}';
        post := ship_internal.linear_agent_post(payload);
    END IF;
    IF issue->>'id' IS NULL OR coalesce(issue->>'identifier', '') !~ '^[A-Z0-9]{1,16}-[1-9][0-9]{0,8}$' THEN
        RETURN 0;
    END IF;
    key := ship_internal.linear_key(issue, CASE WHEN ship_internal.linear_author(post) IS NOT NULL THEN agent_session END);
    live := (ship_internal.live_on_key(key)).id;
    -- A mention comes twice, as a comment and in the agent session. Both bear the comment's id.
    IF post->>'id' NOT LIKE '73686970-%' AND (agent_session IS NOT NULL
       OR (event = 'Comment:create' AND post->>'botActor' IS NULL AND ship_internal.holds_command(post->>'body'))) THEN
        PERFORM ship_internal.take_linear_command(key, post, agent_session);
    END IF;
    IF live IS NULL OR (post IS NOT NULL AND ship_internal.linear_author(post) IS NULL) THEN
        RETURN 0;
    END IF;
    PERFORM ship_internal.sessions_changed(ARRAY[live]) WHERE agent_session IS NOT NULL;
    RETURN ship_internal.wake_soon(ARRAY[live]);
END $$;

COMMENT ON FUNCTION public.ship_ingest_linear IS 'Takes a Linear webhook whose signature and time have been checked. Returns how many sessions it woke. A repeat takes no command twice.';
GRANT EXECUTE ON FUNCTION public.ship_ingest_linear TO ship_runner;
