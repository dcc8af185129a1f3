-- Sessions' actions and chores move into one queue, leases and all.
INSERT INTO ship_internal.queue (id, session, due_at, queued_at, quiet_until, recheck_at, claimed_at, lease_until,
    runner_id, lease, priority, dirty, runner_signs, action, owner, repo, wait_for, probe_args, args)
SELECT i.id, i.id, c.wake_at, c.decided_at, c.quiet_until, c.recheck_at, c.claimed_at, c.lease_until,
    c.runner_id, c.lease, 5 + c.heavy::int, c.dirty, c.runner_signs, c.action, i.owner, i.repo, c.wait_for,
    c.probe_args, c.args
FROM ship_internal.ship_continuations c JOIN public.ship_intents i ON i.id = c.intent_id;

INSERT INTO ship_internal.states (intent_id, last_iteration, last_verdict, state)
SELECT c.intent_id, c.last_iteration, coalesce(t.verdict_json->>'kind', ''), c.state_blob
FROM ship_internal.ship_continuations c JOIN public.ship_intents i ON i.id = c.intent_id
LEFT JOIN public.ship_iterations t ON (t.intent_id, t.iteration_n) = (c.intent_id, c.last_iteration);

INSERT INTO ship_internal.queue (id, session, due_at, queued_at, lease_until, runner_id, lease, priority, failures,
    dirty, action, owner, repo, kind, key, last_error, args)
SELECT id, session, coalesce(due_at, now()), created_at, lease_until, runner_id, lease, lane, failures,
    lease IS NOT NULL AND due_at IS NOT NULL, kind, owner, repo, kind, key, last_error, args
FROM ship_internal.tasks;

INSERT INTO ship_internal.embargoes TABLE ship_internal.gates;

-- A user's view of the old table is pointed at the new view of the same name and columns.
DO $$
DECLARE
    reader record;
BEGIN
    FOR reader IN
        SELECT DISTINCT c.oid::regclass AS name, pg_get_viewdef(c.oid) AS query
        FROM pg_depend d JOIN pg_rewrite r ON (r.tableoid, r.oid) = (d.classid, d.objid)
        JOIN pg_class c ON c.oid = r.ev_class AND c.relkind = 'v'
        WHERE d.refobjid = 'ship_internal.ship_continuations'::regclass
    LOOP
        EXECUTE format('CREATE OR REPLACE RULE "_RETURN" AS ON SELECT TO %s DO INSTEAD %s', reader.name,
                       replace(reader.query, 'ship_internal.ship_continuations', 'public.ship_continuations'));
    END LOOP;
END $$;

ALTER EXTENSION ship DROP TABLE ship_internal.ship_continuations;
ALTER EXTENSION ship DROP TABLE ship_internal.tasks;
ALTER EXTENSION ship DROP TABLE ship_internal.gates;
DROP TABLE ship_internal.ship_continuations, ship_internal.tasks, ship_internal.gates;
