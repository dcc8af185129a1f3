// What 10,000 waiting sessions cost: top-level statements a minute, and the worker's resident memory.
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK, range, withDatabase } from './common.mjs';
import { launchPeer, launchServer, whileRunning } from './processes.mjs';
import { makeWaitingSessions } from './waiting.mjs';

const SESSIONS = 10_000;
const SECONDS = QUICK ? 12 : 60;
const TRACKED = { 'pg_stat_statements.track': 'top' };

const statements = (db) =>
  db.value(`SELECT coalesce(sum(calls), 0)::int FROM pg_stat_statements JOIN pg_database d ON d.oid = dbid
            WHERE datname = current_database()`);

/** `allReady` resolves once every contender has called it, so that they are timed together. */
async function measure(db, worker, allReady) {
  await db.client.query('SET pg_stat_statements.track = none; CREATE EXTENSION pg_stat_statements');
  await allReady();
  await sleep(QUICK ? 8000 : 20_000);
  const before = await statements(db);
  await sleep(SECONDS * 1000);
  return { statements: (((await statements(db)) - before) * 60) / SECONDS, megabytes: worker.megabytes() };
}

export const shipIdle = (allReady) =>
  withDatabase(TRACKED, async (db) => {
    await makeWaitingSessions(db, SESSIONS);
    return whileRunning([launchServer(db, '127.0.0.1:0')], (runner) => measure(db, runner, allReady));
  });

export const peerIdle = (name, allReady) =>
  withDatabase(TRACKED, async (db) => {
    await db.rows('DROP EXTENSION ship');
    const producer = await (await import(`./contenders/${name}.mjs`)).openProducer(db.url);
    // DBOS keeps a sleeping workflow in memory, and takes long to start many.
    const count = name === 'dbos' ? SESSIONS / 10 : SESSIONS;
    await producer.timers(range(count).map((number) => ({ number, due: Date.now() + 3_600_000 })));
    await producer.close();
    return whileRunning([launchPeer(name, db, 'idle')], (worker) => measure(db, worker, allReady));
  });
