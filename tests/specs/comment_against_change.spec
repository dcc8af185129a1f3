# A change that finds its edit waiting queues nothing, so a claim must not write the comment from
# the row as it was before that change.

setup
{
    INSERT INTO ship_internal.runners (name, version, webhooks, signs, notifies, backend_pid)
    VALUES ('test', '', false, false, false, pg_backend_pid());
    SELECT ship_start('acme/widgets#1') IS NOT NULL AS started;
}

session changer
step change
{
    BEGIN;
    UPDATE ship_intents SET rounds = 7;
    SELECT ship_internal.sessions_changed(ARRAY[id]) FROM ship_intents;
}
step commit { COMMIT; }

session runner
step due { UPDATE ship_internal.tasks SET due_at = now() WHERE lease IS NULL; }
step claim
{
    SELECT substring(args->>'body' FROM 'Rounds\S* (\d+)') AS rounds
    FROM ship_internal.claim_tasks(1, 10) WHERE kind = 'comment';
}

permutation due change claim commit due claim
