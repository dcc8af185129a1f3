# Two people resume at once: the session is resumed once.

setup { SELECT ship_stop(ship_start('acme/app#1')); }
teardown { DELETE FROM ship_continuations; DELETE FROM ship_intents; DELETE FROM ship_iterations; }

session a
setup { BEGIN; }
step a_resume { SELECT ship_resume(ship_id('acme/app#1')); }
step a_commit { COMMIT; }

session b
step b_resume { SELECT ship_resume(ship_id('acme/app#1')); }
step history { SELECT kind FROM ship_iterations ORDER BY iteration_n; }

permutation a_resume b_resume a_commit history
