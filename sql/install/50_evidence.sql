-- How sessions read CI's evidence, as pure functions.

CREATE FUNCTION public.ship_judge_run(run jsonb, jobs jsonb, annotations jsonb DEFAULT '{}')
RETURNS text
LANGUAGE c IMMUTABLE PARALLEL SAFE
AS 'MODULE_PATHNAME', 'ship_judge_run';
COMMENT ON FUNCTION public.ship_judge_run(jsonb, jsonb, jsonb) IS
'Says whether a workflow run tested the code. Takes a REST run, its jobs (NULL if unreadable) and arrays of annotations by job id.';
GRANT EXECUTE ON FUNCTION public.ship_judge_run(jsonb, jsonb, jsonb) TO ship_reader;

CREATE FUNCTION public.ship_read_log(log bytea, OUT cause text, OUT signature text, OUT excerpt text)
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000
AS 'MODULE_PATHNAME', 'ship_read_log';
COMMENT ON FUNCTION public.ship_read_log(bytea) IS
'Reads a failed job''s log: its cause (code, infra or config), a signature that is the same for the same failure, and an excerpt of at most 8 KiB.';
GRANT EXECUTE ON FUNCTION public.ship_read_log(bytea) TO ship_reader;
