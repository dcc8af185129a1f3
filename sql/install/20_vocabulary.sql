CREATE FUNCTION ship_internal.reasons(OUT code text, OUT needs_person boolean, OUT ordinary boolean, OUT next_step text,
    OUT may_instruct boolean)
    RETURNS SETOF record
    LANGUAGE c IMMUTABLE PARALLEL SAFE ROWS 42
    AS 'MODULE_PATHNAME', 'ship_reasons';
COMMENT ON FUNCTION ship_internal.reasons IS
    'Every value of ship_intents.reason, and what to do about it.';
GRANT EXECUTE ON FUNCTION ship_internal.reasons TO ship_reader;

CREATE FUNCTION ship_internal.transitions(OUT from_status text, OUT cause text, OUT to_status text, OUT blocker text)
    RETURNS SETOF record
    LANGUAGE c IMMUTABLE PARALLEL SAFE ROWS 23
    AS 'MODULE_PATHNAME', 'ship_transitions';
COMMENT ON FUNCTION ship_internal.transitions IS
    'The state machine: every legal change of status.';
GRANT EXECUTE ON FUNCTION ship_internal.transitions TO ship_reader;

CREATE FUNCTION ship_internal.status_label(status text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE status
    WHEN 'active' THEN 'Active'
    WHEN 'paused' THEN 'Paused'
    WHEN 'ready_awaiting_human_merge' THEN 'Ready to merge'
    WHEN 'auto_merged' THEN 'Merged by ship'
    WHEN 'merged_externally' THEN 'Merged'
    WHEN 'done' THEN 'Done'
    WHEN 'pr_closed' THEN 'Closed'
    WHEN 'human_took_over' THEN 'Handed over to you'
    WHEN 'deadline_exceeded' THEN 'Out of time'
    WHEN 'aborted_by_user' THEN 'Aborted' END;
COMMENT ON FUNCTION ship_internal.status_label IS
    'A status in words, for comments, the command line and the console.';

CREATE FUNCTION ship_internal.ending(status text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE
    WHEN status IN ('ready_awaiting_human_merge', 'merged_externally', 'auto_merged', 'done') THEN 'success'
    WHEN status IN ('human_took_over', 'deadline_exceeded') THEN 'failure'
    WHEN status IN ('pr_closed', 'aborted_by_user') THEN 'dropped' END;
COMMENT ON FUNCTION ship_internal.ending IS
    'How a session with this status ended; NULL while it is live.';
GRANT EXECUTE ON FUNCTION ship_internal.status_label, ship_internal.ending TO ship_reader;

CREATE FUNCTION ship_internal.stages(session public.ship_intents) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN CASE session.kind WHEN 'mission' THEN '{plan,build,ci,review,qa,accept}' WHEN 'errand' THEN '{}' ELSE '{ci,accept}' END::text[];
COMMENT ON FUNCTION ship_internal.stages IS
    'A session''s stages, in order.';

CREATE FUNCTION ship_internal.held_stage(session public.ship_intents) RETURNS int
LANGUAGE sql IMMUTABLE RETURN array_position(ship_internal.stages(session),
    CASE session.hold_role WHEN 'planner' THEN 'plan' WHEN 'builder' THEN 'ci' WHEN 'reviewer' THEN 'review' END);
COMMENT ON FUNCTION ship_internal.held_stage IS
    'The place of the stage after which a checkpoint holds the session. The builder''s holds after CI.';
GRANT EXECUTE ON FUNCTION ship_internal.stages, ship_internal.held_stage TO ship_reader;

CREATE FUNCTION ship_internal.can_write(permission text) RETURNS boolean
    LANGUAGE c IMMUTABLE AS 'MODULE_PATHNAME', 'ship_can_write';
COMMENT ON FUNCTION ship_internal.can_write IS
    'Whether a person with this access to a repository may command ship there.';

CREATE FUNCTION ship_internal.gives_way(verb text, later text, later_began_session boolean) RETURNS boolean
    LANGUAGE c STRICT IMMUTABLE AS 'MODULE_PATHNAME', 'ship_gives_way';
COMMENT ON FUNCTION ship_internal.gives_way IS
    'Whether a command that reaches ship late gives way to one that was given after it.';
