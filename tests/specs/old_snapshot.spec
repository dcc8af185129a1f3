# Under an old snapshot a claim skips the dead past of the queue. Work back there is still found.

setup { SELECT count(ship_start('acme/widgets#1')); }

session reader
step hold { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM ship_continuations; }
step release { COMMIT; }

session runner
setup {
    CREATE TEMP TABLE me AS SELECT ship_register(jsonb_build_object('version', extversion)) AS id
    FROM pg_extension WHERE extname = 'ship';
    CREATE TEMP VIEW claimed AS SELECT i.pr_number FROM me, ship_claim(me.id, 10, 0) c, ship_intents i
        WHERE i.id = c.id;
}
step age { DO $$ BEGIN FOR i IN 1..6000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$; }
step claim { SELECT * FROM claimed; }
step start_two {
    SELECT count(ship_start('acme/widgets#' || n)) FROM generate_series(2, 3) n;
    UPDATE ship_continuations SET wake_at = now() - interval '30 s' WHERE intent_id = ship_id('acme/widgets#3');
}
step claim_until_found {
    DO $$ BEGIN
        FOR i IN 1..100 LOOP
            EXIT WHEN EXISTS (SELECT FROM claimed);
            PERFORM pg_sleep(0.1);
        END LOOP;
    END $$;
    SELECT count(lease) AS leased FROM ship_continuations;
}

permutation hold age claim start_two claim claim_until_found release
