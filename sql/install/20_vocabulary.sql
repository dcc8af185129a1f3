CREATE FUNCTION ship_internal.reasons(OUT code text, OUT needs_person boolean, OUT ordinary boolean, OUT next_step text)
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

CREATE FUNCTION ship_internal.read_error(error jsonb, OUT kind text, OUT wait interval, OUT detail text)
    RETURNS SETOF record
    LANGUAGE c ROWS 1
    AS 'MODULE_PATHNAME', 'ship_read_error';
COMMENT ON FUNCTION ship_internal.read_error IS
    'Classifies a runner''s error. One row.';
