-- The API has few workers, so a call does not wait long for someone's open transaction.

CREATE FUNCTION ship_internal.control_reply(before public.ship_intents, instructed boolean) RETURNS json
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    session json := ship_internal.session_json(before.id);
    status text := session ->> 'status';
    outcome text := CASE
        WHEN instructed THEN 'instructed'
        WHEN (status, (session ->> 'held_at')::timestamptz)
             IS NOT DISTINCT FROM (before.status, before.held_at) THEN 'unchanged'
        WHEN status NOT IN ('active', 'paused') THEN 'ended'
        WHEN before.status = 'paused' THEN 'resumed'
        ELSE 'paused' END;
BEGIN
    RETURN json_build_object('outcome', outcome, 'message', format(CASE outcome
        WHEN 'instructed' THEN 'The instruction for %s is recorded. The session is %s.'
        WHEN 'unchanged' THEN 'Nothing changed: %s is still %s.'
        WHEN 'ended' THEN 'Ended %s as %s. Its branch and pull request stay as they are.'
        WHEN 'resumed' THEN 'Resumed %s.'
        WHEN 'paused' THEN 'Paused %s. It can be resumed until its deadline.'
    END, session ->> 'ref', status), 'session', session);
END $$;

COMMENT ON FUNCTION ship_internal.control_reply IS 'Says what a command did, given the session as it was before.';

CREATE FUNCTION ship_internal.api_control(request jsonb, verb text) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
DECLARE
    before public.ship_intents := ship_internal.requested_session(request);
BEGIN
    PERFORM ship_internal.check_fields(request -> 'body', CASE verb
        WHEN 'resume' THEN '{"held_at": "string"}' WHEN 'instruct' THEN '{"text": "string"}'
        ELSE '{}' END::jsonb, 'field');
    PERFORM ship_internal.control(before.id, verb,
        CASE verb WHEN 'instruct' THEN ship_internal.required_field(request, 'text') END,
        request ->> 'actor', coalesce((request -> 'body' ->> 'held_at')::timestamptz, now()));
    RETURN ship_internal.control_reply(before, verb = 'instruct');
END $$;

COMMENT ON FUNCTION ship_internal.api_control IS 'POST /v1/sessions/{id}/resume, /pause (the verb stop), /stop (abort) and /instructions.';

CREATE FUNCTION ship_internal.terminal_control(ref_or_id text, verb text, instruction text) RETURNS json
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    before public.ship_intents := ship_internal.find_session(ref_or_id);
BEGIN
    CASE verb
        WHEN 'stop' THEN PERFORM public.ship_stop(before.id);
        WHEN 'resume' THEN PERFORM public.ship_resume(before.id);
        WHEN 'abort' THEN PERFORM public.ship_abort(before.id);
        WHEN 'instruct' THEN PERFORM public.ship_instruct(before.id, instruction);
    END CASE;
    RETURN ship_internal.control_reply(before, verb = 'instruct');
END $$;

COMMENT ON FUNCTION ship_internal.terminal_control IS 'ship stop, resume, abort and instruct, with the caller''s own rights and name.';

CREATE FUNCTION ship_internal.api_override(request jsonb) RETURNS json
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
DECLARE
    agents jsonb := request -> 'body';
BEGIN
    -- The roles may come bare, or under "agents" as in ship.yml.
    IF agents = jsonb_build_object('agents', agents -> 'agents') THEN
        agents := agents -> 'agents';
    END IF;
    RETURN json_build_object('agents', ship_internal.override(
        (ship_internal.requested_session(request)).id, agents, request ->> 'actor'));
END $$;

COMMENT ON FUNCTION ship_internal.api_override IS 'PUT /v1/sessions/{id}/agents-override.';

CREATE FUNCTION ship_internal.api_create_session(request jsonb, OUT reply json, OUT created boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
DECLARE
    missions boolean := request -> 'missions';
    session_id uuid;
BEGIN
    PERFORM ship_internal.check_fields(request -> 'body', '{"ref": "string", "deadline": "string"}'
        || CASE WHEN missions THEN '{"options": "object"}' ELSE '{}' END::jsonb, 'field');
    session_id := ship_internal.begin_session(ship_internal.required_field(request, 'ref'), missions,
        (request -> 'body' ->> 'deadline')::interval,
        coalesce(nullif(request -> 'body' -> 'options', 'null'), '{}'), request ->> 'actor');
    reply := ship_internal.session_json(session_id);
    created := (reply ->> 'created_at')::timestamptz >= now();
END $$;

COMMENT ON FUNCTION ship_internal.api_create_session IS 'POST /v1/sessions and /v1/missions.';

GRANT EXECUTE ON FUNCTION ship_internal.control_reply, ship_internal.terminal_control TO ship_operator;
GRANT EXECUTE ON FUNCTION ship_internal.api_control, ship_internal.api_override,
    ship_internal.api_create_session TO ship_runner;
