# A change that finds its edit waiting queues nothing, so a claim must not write the comment from
# the row as it was before that change.

setup { SELECT ship_start('acme/widgets#1') IS NOT NULL AS started; }

session changer
step change
{
    BEGIN;
    UPDATE ship_intents SET rounds = 7;
    SELECT ship_internal.sessions_changed(ARRAY[id]) FROM ship_intents;
}
step commit { COMMIT; }

session runner
step due { UPDATE ship_internal.chores SET due_at = now() WHERE lease IS NULL; }
step claim
{
    SELECT substring(args->>'body' FROM 'Rounds\S* (\d+)') AS rounds
    FROM ship_claim(ship_register(jsonb_build_object('version', (SELECT extversion FROM pg_extension WHERE extname = 'ship'))), 10, 0) WHERE kind = 'comment';
}

permutation due change claim commit due claim
