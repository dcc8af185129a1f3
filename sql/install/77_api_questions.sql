CREATE FUNCTION ship_internal.api_ask(request jsonb, OUT reply json, OUT created boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
DECLARE
    errand uuid;
BEGIN
    PERFORM ship_internal.check_fields(request -> 'body', '{"ref": "string", "question": "string"}', 'field');
    errand := ship_internal.begin_errand(ship_internal.required_field(request, 'ref'), 'ask',
        ship_internal.required_field(request, 'question'), request ->> 'actor');
    SELECT row_to_json(a), true INTO reply, created FROM public.ship_answers a WHERE a.id = errand;
END $$;

COMMENT ON FUNCTION ship_internal.api_ask IS 'POST /v1/questions.';

CREATE FUNCTION ship_internal.api_read_answer(request jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted uuid := (ship_internal.requested_session(request)).id;
    reply json := (SELECT row_to_json(a) FROM public.ship_answers a WHERE a.id = wanted);
BEGIN
    IF reply IS NULL THEN
        RAISE '% is a session, not a question', request -> 'path' ->> 0
            USING ERRCODE = 'no_data_found', HINT = format('Use /v1/sessions/%s.', wanted);
    END IF;
    RETURN reply;
END $$;

COMMENT ON FUNCTION ship_internal.api_read_answer IS 'GET /v1/questions/{id}.';

GRANT EXECUTE ON FUNCTION ship_internal.api_ask TO ship_runner;
GRANT EXECUTE ON FUNCTION ship_internal.api_read_answer TO ship_reader;
