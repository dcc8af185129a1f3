# A paused session's deadline passes as someone resumes it. It never runs past the deadline.

setup { SELECT ship_stop(ship_start('acme/app#1')); }
teardown { DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session worker
step deadline_passes {
    BEGIN;
    UPDATE ship_intents SET deadline_at = now();
    SELECT FROM ship_internal.tick();
}
step worker_commits { COMMIT; }
step time_runs_out { UPDATE ship_intents SET deadline_at = now(); }
# The real worker may hold the session just then, so wait for whichever ends it.
step tick {
    DO $$ BEGIN
        PERFORM FROM ship_continuations FOR UPDATE;
        PERFORM ship_internal.tick();
    END $$;
}
step outcome { SELECT status, terminal_blocker_category FROM ship_intents; }

session person
step person_begins { BEGIN; }
step resume { SELECT ship_resume(ship_id('acme/app#1')); }
step person_commits { COMMIT; }

permutation deadline_passes resume worker_commits outcome
permutation person_begins resume time_runs_out person_commits tick outcome
permutation time_runs_out resume tick outcome
