-- What each kind of chore means. Leases, embargoes and back-off are the queue's, in C.
-- A kind may have a prepare_KIND, which gives it its arguments at the claim, and a finish_KIND, which
-- takes its result.

CREATE FUNCTION ship_internal.queue_chore(kind text, key text, priority int, owner text, repo text,
    session uuid DEFAULT NULL, args jsonb DEFAULT '{}', due timestamptz DEFAULT clock_timestamp(),
    action text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
    INSERT INTO ship_internal.queue AS q (kind, key, priority, owner, repo, session, args, due_at, action)
    VALUES (kind, kind || ':' || key, priority, owner, repo, session, args, due, coalesce(action, kind))
    ON CONFLICT (key) WHERE key IS NOT NULL DO UPDATE
        SET due_at = least(excluded.due_at, CASE WHEN q.lease IS NULL OR q.dirty THEN q.due_at END),
            priority = least(excluded.priority, CASE WHEN q.lease IS NULL OR q.dirty THEN q.priority END),
            dirty = q.lease IS NOT NULL, session = coalesce(excluded.session, q.session);
    PERFORM ship_internal.work_due(due);
END $$;

COMMENT ON FUNCTION ship_internal.queue_chore IS 'Makes a chore due by a time. One that is running will run again. A runner performs it as action, which is by default its kind.';

CREATE FUNCTION ship_internal.prepare_chore(chore ship_internal.chores) RETURNS jsonb
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN CASE chore.kind
        WHEN 'comment' THEN ship_internal.prepare_comment(chore)
        WHEN 'answer' THEN ship_internal.prepare_answer(chore)
        WHEN 'authorize' THEN ship_internal.prepare_authorize(chore)
        WHEN 'poll' THEN ship_internal.prepare_poll(chore)
        WHEN 'wake' THEN ship_internal.prepare_wake(chore)
        WHEN 'dequeue' THEN ship_internal.prepare_dequeue(chore)
        WHEN 'recheck' THEN ship_internal.prepare_recheck(chore)
        ELSE chore.args END;
END $$;

COMMENT ON FUNCTION ship_internal.prepare_chore IS 'A chore''s arguments as of now; NULL if there is nothing to do.';

CREATE FUNCTION ship_internal.finish_chore(chore ship_internal.chores, result jsonb, OUT again timestamptz)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    CASE chore.kind
        WHEN 'comment' THEN PERFORM ship_internal.finish_comment(chore, result);
        WHEN 'post' THEN PERFORM ship_internal.finish_post(result);
        WHEN 'answer' THEN PERFORM ship_internal.finish_post(result);
        WHEN 'base' THEN again := ship_internal.finish_base(chore, result);
        WHEN 'authorize' THEN again := ship_internal.finish_authorize(chore, result);
        WHEN 'poll' THEN again := ship_internal.finish_poll(chore, result);
        WHEN 'discover' THEN again := ship_internal.finish_discover(result);
        WHEN 'dequeue' THEN again := ship_internal.finish_dequeue(chore);
        WHEN 'recheck' THEN again := ship_internal.finish_recheck(chore, result);
        WHEN 'enlist' THEN again := ship_internal.finish_enlist(chore, result);
        WHEN 'notify' THEN NULL;
    END CASE;
    PERFORM ship_internal.note_trouble(chore, result->>'refused');
END $$;

COMMENT ON FUNCTION ship_internal.finish_chore IS 'Takes a chore''s result. Says when it is to run again, if ever.';

CREATE FUNCTION ship_internal.give_up_chore(chore ship_internal.chores, failures int, refused boolean, detail text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    hopeless boolean := CASE chore.kind
        WHEN 'poll' THEN NOT ship_internal.keep_watching(chore.owner, chore.repo)
        WHEN 'notify' THEN failures >= 8
        ELSE failures >= 5 AND refused END;
BEGIN
    IF hopeless THEN
        RAISE LOG 'ship gave up the chore %: %', chore.key, detail;
        PERFORM ship_internal.note_trouble(chore, detail);
        DELETE FROM ship_internal.queue WHERE id = chore.id;
        PERFORM ship_internal.refuse_waiting_commands(chore, detail) WHERE chore.kind = 'authorize';
    END IF;
    RETURN hopeless;
END $$;

COMMENT ON FUNCTION ship_internal.give_up_chore IS 'Drops a chore that has failed, if it is hopeless. It outlasts any outage, but not five refusals.';

CREATE FUNCTION ship_internal.note_trouble(chore ship_internal.chores, detail text) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    DELETE FROM ship_internal.troubles t WHERE t.key = chore.key;
    IF detail IS NOT NULL THEN
        INSERT INTO ship_internal.troubles (key, kind, owner, repo, session, detail)
        VALUES (chore.key, chore.kind, chore.owner, chore.repo, chore.session, left(detail, 1000));
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.note_trouble IS 'Records what a locked chore left undone; NULL says that it did everything.';

CREATE VIEW ship_internal.trouble_report AS
SELECT concat(CASE kind
           WHEN 'poll' THEN 'Commands may go unseen'
           WHEN 'answer' THEN 'An answer could not be posted'
           WHEN 'base' THEN 'The default branch could not be looked at'
           WHEN 'authorize' THEN 'A command could not be checked'
           WHEN 'comment' THEN 'A tracking comment could not be written'
           WHEN 'post' THEN 'A comment could not be posted'
           WHEN 'dequeue' THEN 'A pull request could not be taken out of the merge queue'
           WHEN 'recheck' THEN 'A pull request could not be looked at again'
           WHEN 'enlist' THEN 'A pull request could not be held against the rules in ship.yml'
           WHEN 'rules' THEN 'No rule to follow pull requests is in force'
           WHEN 'notify' THEN 'A notification could not be sent'
           WHEN 'discover' THEN 'The App''s repositories could not be listed' END,
       ' in ' || nullif(owner, '') || '/' || repo, ' (' || nullif(count(*), 1) || ' times)', ': ',
       rtrim(max(detail), '.'), '. ',
       CASE kind WHEN 'notify' THEN 'Check SHIP_NOTIFY_URL.'
                 WHEN 'rules' THEN 'Correct the file; ship config checks it.'
                 ELSE 'Check the repository''s name and the credential''s permissions.' END) AS message
FROM (SELECT kind, owner, repo, detail FROM ship_internal.troubles
      UNION ALL
      SELECT kind, owner, repo, last_error FROM ship_internal.chores WHERE failures >= 3) undone
GROUP BY kind, owner, repo;

COMMENT ON VIEW ship_internal.trouble_report IS 'The chores that were left undone or keep failing, in words: a row for each kind and repository.';
GRANT SELECT ON ship_internal.trouble_report TO ship_reader;
