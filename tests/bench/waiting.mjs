// Sessions that wait for their checks, in repositories whose webhooks work.
import { REPOS, startSessions, until } from './common.mjs';
import { launchRunner, whileRunning } from './processes.mjs';
import { headOf } from './reply.mjs';

export const checkEvent = (number) => ({
  number,
  action: 'completed',
  check_run: { id: 51830022100, name: 'lint', head_sha: headOf(number), pull_requests: [{ number }] },
  repository: { full_name: `acme/r${number % REPOS}` },
});

export const ingest = (db, payload) =>
  db.client.query({
    name: 'ingest',
    text: `SELECT ship_ingest('check_run', $1, $2)`,
    values: [crypto.randomUUID(), payload],
  });

export async function makeWaitingSessions(db, count) {
  for (let repo = 0; repo < REPOS; repo++) await ingest(db, checkEvent(repo));
  await startSessions(db, count);
  await whileRunning([launchRunner(db)], async () => {
    await until('every session waits', () => db.value(`SELECT bool_and(reason = 'waiting') FROM ship_intents`));
    await until('every repository is watched', () => db.value('SELECT count(*) = $1 FROM ship_internal.watches', Math.min(count, REPOS)));
    // Writing every tracking comment first would only take long.
    await db.rows(`DELETE FROM ship_internal.chores WHERE kind = 'comment'`);
    await until('no chore runs', () => db.value('SELECT count(lease) = 0 FROM ship_internal.chores'));
  });
  await db.rows('VACUUM ANALYZE');
}
