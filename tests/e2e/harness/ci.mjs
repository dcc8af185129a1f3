// What the tests about CI's verdicts ask again and again.

export const RERUN = 'actions/re-run-workflow-failed-jobs';
export const HARMLESS = { 'feature.txt': 'A feature.\n' };

/** A CI outcome whose log names one failing test. */
export const failing = (name) => ({ fail: `not ok 1 - ${name}\nAssertionError: ${name} is wrong` });

/** The agent runs avoided, by reason. */
export async function savings(db) {
  const rows = await db.rows('SELECT reason, count(*)::int FROM ship_internal.savings GROUP BY 1');
  return Object.fromEntries(rows.map(({ reason, count }) => [reason, count]));
}

export const attempts = (db) => db.value('SELECT coalesce(sum(attempts), 0)::int FROM ship_fix_attempts');

/** Starts a runner, and a session on the pull request. */
export async function shepherd(ship, pr, runner) {
  await ship.serve(runner);
  return ship.start(pr);
}
