CREATE FUNCTION ship_internal.stored_names(OUT path text, OUT kind text)
    RETURNS SETOF record
    LANGUAGE c IMMUTABLE PARALLEL SAFE
    AS 'MODULE_PATHNAME', 'ship_stored_names';
COMMENT ON FUNCTION ship_internal.stored_names IS
    'Every field and enum name of state_blob, final_state and inputs. An absent enum reads as its default.';
