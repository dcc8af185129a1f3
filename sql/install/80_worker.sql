CREATE FUNCTION ship_internal.wake_worker(at timestamptz DEFAULT now()) RETURNS void
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'ship_wake_worker';
COMMENT ON FUNCTION ship_internal.wake_worker IS 'Once this transaction commits, has the worker tick by the given time.';

CREATE FUNCTION ship_internal.worker_state() RETURNS text
    LANGUAGE c AS 'MODULE_PATHNAME', 'ship_worker_state';
COMMENT ON FUNCTION ship_internal.worker_state IS 'running, starting (always, on a standby), no-slot (raise max_worker_processes) or not-preloaded.';
GRANT EXECUTE ON FUNCTION ship_internal.worker_state TO ship_reader;

-- Starts this database's worker, or refuses the installation if ship is not preloaded.
SELECT ship_internal.wake_worker();
