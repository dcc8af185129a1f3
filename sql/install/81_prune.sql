CREATE TABLE ship_internal.pruned (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through timestamptz NOT NULL
);
COMMENT ON TABLE ship_internal.pruned IS 'Sessions that ended by this time have lost their evidence.';
SELECT pg_extension_config_dump('ship_internal.pruned', '');
GRANT SELECT ON ship_internal.pruned TO ship_reader;

CREATE FUNCTION ship_internal.prune_evidence(ended_before timestamptz, batch int) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    done timestamptz := coalesce((SELECT through FROM ship_internal.pruned), '-infinity');
    ids uuid[];
BEGIN
    SELECT array_agg(id), max(terminated_at) INTO ids, done
    FROM (SELECT id, terminated_at FROM public.ship_intents
          WHERE terminated_at > done AND terminated_at < ended_before
          ORDER BY terminated_at FETCH FIRST batch ROWS WITH TIES) oldest;
    IF ids IS NULL THEN
        RETURN false;
    END IF;
    DELETE FROM ship_internal.artifacts
    WHERE intent_id = ANY (ids) AND kind IN ('excerpt', 'link', 'bundle', 'patch', 'output', 'diff', 'command', 'verification', 'base_changes');
    UPDATE public.ship_iterations SET inputs = NULL
    WHERE intent_id = ANY (ids) AND inputs IS NOT NULL;
    INSERT INTO ship_internal.pruned (through) VALUES (done)
    ON CONFLICT (only_row) DO UPDATE SET through = excluded.through;
    RETURN cardinality(ids) >= batch;
END $$;
COMMENT ON FUNCTION ship_internal.prune_evidence IS 'Drops the logs, diffs, bundles and replay inputs of a batch of ended sessions. True if there may be more.';

CREATE FUNCTION ship_internal.prune_history(ended_before timestamptz, batch int) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[] := ARRAY(SELECT id FROM public.ship_intents WHERE terminated_at < ended_before
                          AND NOT ship_internal.is_followed(id)
                        ORDER BY terminated_at LIMIT batch);
BEGIN
    DELETE FROM ship_internal.artifacts WHERE intent_id = ANY (ids);
    DELETE FROM public.ship_fix_attempts WHERE intent_id = ANY (ids);
    DELETE FROM public.ship_iterations WHERE intent_id = ANY (ids);
    DELETE FROM public.ship_intents WHERE id = ANY (ids);
    RETURN cardinality(ids) >= batch;
END $$;
COMMENT ON FUNCTION ship_internal.prune_history IS 'Deletes a batch of ended sessions outright. True if there may be more.';

CREATE FUNCTION ship_internal.prune() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    batch constant int := 100; -- timers wait while a batch runs
    evidence interval := current_setting('ship.evidence_retention')::interval;
    history interval := current_setting('ship.history_retention')::interval;
BEGIN
    IF current_setting('ship.suspended')::boolean THEN
        RETURN false;
    END IF;
    PERFORM ship_internal.settle_tallies();
    IF ship_internal.prune_evidence(now() - evidence, batch) THEN
        RETURN true;
    END IF;
    -- The last two days are not in the tallies yet.
    IF history > '0' AND ship_internal.prune_history(now() - greatest(history, '48 hours'), batch) THEN
        RETURN true;
    END IF;

    DELETE FROM ship_internal.live_output o
    WHERE NOT EXISTS (SELECT FROM public.ship_continuations c
                      WHERE c.intent_id = o.intent_id AND c.lease = o.lease);
    DELETE FROM ship_internal.memories WHERE expires_at < now() - evidence;
    DELETE FROM ship_internal.embargoes WHERE ends_at < now() - interval '1 day';
    DELETE FROM ship_internal.runners WHERE gone_at < now() - interval '1 day';
    PERFORM ship_internal.prune_github();
    RETURN false;
END $$;
COMMENT ON FUNCTION ship_internal.prune IS 'Deletes a batch of what has outlived its use. The worker calls it hourly, and again while it returns true.';
