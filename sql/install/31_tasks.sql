-- The task queue. Each kind has a prepare_KIND, which gives a claimed task its arguments or says
-- that there is nothing to do, and may have a finish_KIND, which takes its result.
-- The functions that the hot path calls turn sequential scans off: a plan made while a table was
-- empty would otherwise keep one.

CREATE FUNCTION ship_internal.queue_task(kind text, key text, lane int, owner text, repo text,
    session uuid DEFAULT NULL, args jsonb DEFAULT '{}', due timestamptz DEFAULT clock_timestamp())
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    INSERT INTO ship_internal.tasks AS t (kind, key, lane, owner, repo, session, args, due_at)
    VALUES (kind, kind || ':' || key, lane, owner, repo, session, args, due)
    ON CONFLICT ON CONSTRAINT tasks_key_key DO UPDATE
        SET due_at = least(t.due_at, excluded.due_at), session = coalesce(excluded.session, t.session);
    PERFORM ship_internal.work_due(due);
END $$;

COMMENT ON FUNCTION ship_internal.queue_task IS 'Makes a task due by a time. One that is running will run again.';

CREATE FUNCTION ship_internal.release_task(task_id uuid, again timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    due timestamptz;
BEGIN
    DELETE FROM ship_internal.tasks WHERE id = task_id AND due_at IS NULL AND again IS NULL;
    IF NOT FOUND THEN
        UPDATE ship_internal.tasks
        SET due_at = least(due_at, again), lease = NULL, lease_until = NULL, runner_id = NULL,
            failures = 0, last_error = NULL
        WHERE id = task_id RETURNING due_at INTO due;
        PERFORM ship_internal.work_due(due) WHERE due IS NOT NULL;
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.release_task IS 'Ends a task that succeeded, unless it is to run again.';

CREATE FUNCTION ship_internal.note_trouble(task ship_internal.tasks, detail text) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    DELETE FROM ship_internal.troubles t WHERE t.key = task.key;
    IF detail IS NOT NULL THEN
        INSERT INTO ship_internal.troubles (key, kind, owner, repo, session, detail)
        VALUES (task.key, task.kind, task.owner, task.repo, task.session, left(detail, 1000));
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.note_trouble IS 'Records what a locked task left undone; NULL says that it did everything.';

CREATE FUNCTION ship_internal.fail_task(task ship_internal.tasks, kind text, wait interval, detail text)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    counted int := task.failures + (kind NOT IN ('released', 'rate_limit'))::int;
    backoff interval := least(current_setting('ship.retry_delay')::interval * 2 ^ least(task.failures, 20),
                              interval '5 minutes');
    due timestamptz := clock_timestamp() + CASE kind WHEN 'released' THEN interval '0'
                                                     ELSE greatest(wait, backoff) END;
    hopeless boolean := CASE
        WHEN task.kind = 'poll' THEN NOT ship_internal.keep_watching(task.owner, task.repo)
        WHEN task.kind = 'notify' THEN counted >= 8
        ELSE counted >= 5 AND kind NOT IN ('released', 'rate_limit', 'outage', 'login') END;
BEGIN
    IF hopeless THEN
        RAISE LOG 'ship gave up the task %: %', task.key, detail;
        PERFORM ship_internal.note_trouble(task, detail);
        DELETE FROM ship_internal.tasks WHERE id = task.id;
        IF task.kind = 'authorize' THEN
            PERFORM ship_internal.refuse_waiting_commands(task, detail);
        END IF;
        RETURN;
    END IF;
    UPDATE ship_internal.tasks
    SET due_at = due, lease = NULL, lease_until = NULL, runner_id = NULL, failures = counted,
        last_error = left(detail, 1000)
    WHERE id = task.id;
    PERFORM ship_internal.work_due(due);
END $$;

COMMENT ON FUNCTION ship_internal.fail_task IS 'Backs a task off. It outlasts any outage, but is dropped after five refusals.';

CREATE FUNCTION ship_internal.prepare_task(task ship_internal.tasks) RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE task.kind
        WHEN 'comment' THEN ship_internal.prepare_comment(task)
        WHEN 'authorize' THEN ship_internal.prepare_authorize(task)
        WHEN 'poll' THEN ship_internal.prepare_poll(task)
        WHEN 'wake' THEN ship_internal.prepare_wake(task)
        ELSE task.args END;
END $$;

COMMENT ON FUNCTION ship_internal.prepare_task IS 'A task''s arguments as of now; NULL if there is nothing to do.';

CREATE FUNCTION ship_internal.put_off_task(task_id uuid, until timestamptz) RETURNS void
LANGUAGE sql AS $$
    UPDATE ship_internal.tasks SET due_at = until WHERE id = task_id;
    SELECT ship_internal.work_due(until);
$$;

COMMENT ON FUNCTION ship_internal.put_off_task IS 'Moves a task that cannot run yet out of the way of later claims.';

CREATE FUNCTION ship_internal.lease_task(task ship_internal.tasks, runner bigint)
RETURNS ship_internal.tasks LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz := clock_timestamp();
    opens timestamptz;
    prepared jsonb;
    leased ship_internal.tasks;
BEGIN
    SELECT max(g.closed_until) INTO opens FROM ship_internal.gates g
    WHERE g.subject = ANY (ARRAY['github:' || task.owner,
                                 CASE WHEN task.lane IN (2, 4) THEN 'posts:' || task.owner END]);
    IF opens > moment THEN
        PERFORM ship_internal.put_off_task(task.id, opens);
        RETURN NULL;
    END IF;
    prepared := ship_internal.prepare_task(task);
    IF prepared IS NULL THEN
        DELETE FROM ship_internal.tasks WHERE id = task.id;
        RETURN NULL;
    END IF;
    UPDATE ship_internal.tasks
    SET due_at = NULL, lease = gen_random_uuid(), runner_id = runner, args = prepared,
        lease_until = moment + current_setting('ship.lease_duration')::interval
    WHERE id = task.id RETURNING * INTO leased;
    RETURN leased;
EXCEPTION
    WHEN lock_not_available THEN
        PERFORM ship_internal.put_off_task(task.id, moment + interval '100 ms');
        RETURN NULL;
    WHEN OTHERS THEN
        PERFORM ship_internal.fail_task(task, 'other', NULL, SQLERRM);
        RETURN NULL;
END $$;

COMMENT ON FUNCTION ship_internal.lease_task IS 'Leases a locked task; NULL if it must wait, needs no doing, or cannot be prepared.';

CREATE FUNCTION ship_internal.next_task(wanted_lane int, only_session uuid, moment timestamptz)
RETURNS ship_internal.tasks LANGUAGE plpgsql AS $$
DECLARE
    task ship_internal.tasks;
BEGIN
    SELECT t.* INTO task FROM ship_internal.tasks t
    WHERE t.lane = wanted_lane AND t.lease IS NULL AND t.due_at <= moment
      -- A runner of one session polls that session's repository too, or it would miss a stop.
      AND (only_session IS NULL OR t.session = only_session
           OR t.key = (SELECT 'poll:' || i.owner || '/' || i.repo FROM public.ship_intents i
                       WHERE i.id = only_session))
      -- A session's posts appear in order, but none waits for one that has failed.
      AND (t.kind <> 'post' OR NOT EXISTS (
               SELECT FROM ship_internal.tasks earlier
               WHERE earlier.session = t.session AND earlier.kind = 'post'
                 AND earlier.created_at < t.created_at AND earlier.failures = 0))
    ORDER BY t.due_at LIMIT 1 FOR UPDATE OF t SKIP LOCKED;
    RETURN task;
END $$;

COMMENT ON FUNCTION ship_internal.next_task IS 'Locks the task of a lane that has been due longest.';

CREATE FUNCTION ship_internal.claim_tasks(runner bigint, slots int)
RETURNS TABLE (id uuid, lease uuid, session uuid, kind text, owner text, repo text, args jsonb)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- Writes to GitHub are spaced out, so a backlog of them must not fill a runner's slots.
    most_at_once CONSTANT int[] := '[0:4]={8,2,4,8,2}';
    moment timestamptz := clock_timestamp();
    looks_left int := 32;
    lane_due record;
    room int;
    task ship_internal.tasks;
BEGIN
    -- Nearly every claim ends here.
    PERFORM FROM ship_internal.tasks t
    WHERE t.lane = ANY ('{0,1,2,3,4}'::smallint[]) AND t.lease IS NULL AND t.due_at <= moment LIMIT 1;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    FOR lane_due IN
        SELECT l.lane, r.only_session,
               (SELECT count(*) FROM ship_internal.tasks t
                WHERE t.lease IS NOT NULL AND t.runner_id = runner AND t.lane + 0 = l.lane) AS running
        FROM generate_series(0, 4) l (lane)
        CROSS JOIN LATERAL (SELECT FROM ship_internal.tasks t
                            WHERE t.lane = l.lane AND t.lease IS NULL AND t.due_at <= moment
                            ORDER BY t.due_at LIMIT 1) due
        JOIN ship_internal.runners r ON r.id = runner AND (l.lane <> 1 OR r.notifies)
        ORDER BY l.lane
    LOOP
        room := most_at_once[lane_due.lane] - lane_due.running;
        WHILE room > 0 AND slots > 0 LOOP
            task := ship_internal.next_task(lane_due.lane, lane_due.only_session, moment);
            EXIT WHEN task.id IS NULL;
            IF looks_left = 0 THEN
                PERFORM ship_internal.work_due(moment);
                RETURN;
            END IF;
            looks_left := looks_left - 1;
            task := ship_internal.lease_task(task, runner);
            CONTINUE WHEN task.id IS NULL;
            room := room - 1;
            slots := slots - 1;
            RETURN QUERY SELECT task.id, task.lease, task.session, task.kind, task.owner, task.repo,
                                task.args;
        END LOOP;
    END LOOP;
END $$;

COMMENT ON FUNCTION ship_internal.claim_tasks IS 'Leases due tasks to a runner, the most urgent first.';

CREATE FUNCTION ship_internal.task_sessions(ids uuid[]) RETURNS uuid[]
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT t.session FROM ship_internal.tasks t
                 WHERE t.id = ANY (ids) AND t.session IS NOT NULL);
END $$;

COMMENT ON FUNCTION ship_internal.task_sessions IS 'The sessions to lock before these tasks are reported.';

CREATE FUNCTION ship_internal.task_failed(task ship_internal.tasks, error jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    seen record;
    opens timestamptz;
BEGIN
    SELECT * INTO seen FROM ship_internal.read_error(error);
    IF seen.kind = 'rate_limit' AND task.owner <> '' THEN
        opens := clock_timestamp() + seen.wait;
        -- GitHub limits new content apart from all else. Comments can wait that out while the
        -- sessions go on.
        IF task.lane IN (2, 4) AND error->>'request' !~ '^GET '
           AND error->'remaining' IS DISTINCT FROM '0' THEN
            PERFORM ship_internal.close_gates('posts:', task.owner, opens, seen.detail);
        ELSE
            PERFORM ship_internal.close_github_gate(task.owner, opens, seen.detail);
        END IF;
    END IF;
    PERFORM ship_internal.fail_task(task, seen.kind, seen.wait, seen.detail);
END $$;

COMMENT ON FUNCTION ship_internal.task_failed IS 'Takes a runner''s error for a task.';

CREATE FUNCTION ship_internal.report_task(id uuid, lease uuid, report jsonb) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    task ship_internal.tasks;
    result jsonb := report->'result';
    again timestamptz;
BEGIN
    SELECT t.* INTO task FROM ship_internal.tasks t
    WHERE t.id = report_task.id AND t.lease = report_task.lease FOR UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    BEGIN
        IF jsonb_typeof(result) IS DISTINCT FROM 'object' THEN
            PERFORM ship_internal.task_failed(task, coalesce(report->'error', '{}'));
            RETURN true;
        END IF;
        CASE task.kind
            WHEN 'comment' THEN PERFORM ship_internal.finish_comment(task, result);
            WHEN 'post' THEN PERFORM ship_internal.finish_post(result);
            WHEN 'authorize' THEN PERFORM ship_internal.finish_authorize(task, result);
            WHEN 'poll' THEN again := ship_internal.finish_poll(task, result);
            WHEN 'discover' THEN again := ship_internal.finish_discover(result);
            WHEN 'notify' THEN NULL;
        END CASE;
        PERFORM ship_internal.note_trouble(task, result->>'refused');
        PERFORM ship_internal.release_task(task.id, again);
    EXCEPTION WHEN OTHERS THEN
        PERFORM ship_internal.fail_task(task, 'other', NULL, SQLERRM);
    END;
    RETURN true;
END $$;

COMMENT ON FUNCTION ship_internal.report_task IS 'Takes a task''s report. False if its lease is stale.';

CREATE FUNCTION ship_internal.renew_tasks(runner bigint, ids uuid[], leases uuid[], until timestamptz)
RETURNS uuid[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE ship_internal.tasks t SET lease_until = until, runner_id = runner
    WHERE t.id = ANY (ARRAY(SELECT held.id FROM ship_internal.tasks held
                            WHERE held.id = ANY (ids) AND held.lease = ANY (leases)
                            FOR UPDATE SKIP LOCKED));
    -- A lease that was skipped still holds until its old end, and the next heartbeat renews it.
    RETURN ARRAY(SELECT t.lease FROM ship_internal.tasks t
                 WHERE t.id = ANY (ids) AND t.lease = ANY (leases)
                   AND t.lease_until > clock_timestamp());
END $$;

COMMENT ON FUNCTION ship_internal.renew_tasks IS 'Extends tasks'' leases, and returns those that still hold.';

CREATE FUNCTION ship_internal.tick_tasks(gone_runners bigint[], OUT due boolean, OUT next_at timestamptz)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moment timestamptz := clock_timestamp();
    grace timestamptz := moment + interval '3 seconds';
BEGIN
    UPDATE ship_internal.tasks SET lease_until = grace
    WHERE id = ANY (ARRAY(SELECT id FROM ship_internal.tasks
                          WHERE lease IS NOT NULL AND lease_until > grace
                            AND runner_id = ANY (gone_runners) FOR UPDATE SKIP LOCKED));
    UPDATE ship_internal.tasks SET due_at = moment, lease = NULL, lease_until = NULL, runner_id = NULL
    WHERE id = ANY (ARRAY(SELECT id FROM ship_internal.tasks
                          WHERE lease IS NOT NULL AND lease_until <= moment FOR UPDATE SKIP LOCKED));

    SELECT bool_or((SELECT min(t.due_at) FROM ship_internal.tasks t
                    WHERE t.lane = l.lane AND t.lease IS NULL) <= moment),
           min((SELECT min(t.due_at) FROM ship_internal.tasks t
                WHERE t.lane = l.lane AND t.lease IS NULL AND t.due_at > moment))
    INTO due, next_at FROM generate_series(0, 4) l (lane);
    due := coalesce(due, false);
    -- An expired lease that was locked just now gets another look shortly.
    next_at := least(next_at, (SELECT greatest(lease_until, moment + interval '50 ms')
                               FROM ship_internal.tasks WHERE lease IS NOT NULL
                               ORDER BY lease_until LIMIT 1));
END $$;

COMMENT ON FUNCTION ship_internal.tick_tasks IS 'Takes back lapsed leases. Says whether a task is due, and when to look again.';

CREATE VIEW ship_internal.trouble_report AS
SELECT concat(CASE kind
           WHEN 'poll' THEN 'Commands may go unseen'
           WHEN 'authorize' THEN 'A command could not be checked'
           WHEN 'comment' THEN 'A tracking comment could not be written'
           WHEN 'post' THEN 'A comment could not be posted'
           WHEN 'notify' THEN 'A notification could not be sent'
           WHEN 'discover' THEN 'The App''s repositories could not be listed' END,
       ' in ' || nullif(owner, '') || '/' || repo, ' (' || nullif(count(*), 1) || ' times)', ': ',
       rtrim(max(detail), '.'), '. ',
       CASE kind WHEN 'notify' THEN 'Check SHIP_NOTIFY_URL.'
                 ELSE 'Check the repository''s name and the credential''s permissions.' END) AS message
FROM (SELECT kind, owner, repo, detail FROM ship_internal.troubles
      UNION ALL
      SELECT kind, owner, repo, last_error FROM ship_internal.tasks WHERE failures >= 3) undone
GROUP BY kind, owner, repo;

COMMENT ON VIEW ship_internal.trouble_report IS 'The tasks that were left undone or keep failing, in words: a row for each kind and repository.';
GRANT SELECT ON ship_internal.trouble_report TO ship_reader;
