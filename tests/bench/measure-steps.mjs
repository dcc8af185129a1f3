// Steps a second, with every session always due. A step is counted by its history row.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK, range, startSessions, until, withDatabase } from './common.mjs';
import { launchPeer, launchRunner, threadTimes, whileRunning } from './processes.mjs';
import { WORKLOADS, sampleRow } from './step.mjs';

const SESSIONS = Number(process.env.SESSIONS ?? 10_000);
const SECONDS = Number(process.env.STEP_SECONDS ?? (QUICK ? 4 : 6));
const WARM_UP_MS = 2000;

async function snapshot(db, processes) {
  const backends = await db.value('SELECT array_agg(pid) FROM pg_stat_activity');
  const times = threadTimes([...backends, ...processes.map(({ pid }) => pid)]);
  return { times, at: await db.value('SELECT clock_timestamp()::text') };
}

async function measure(db, history, processes, begun) {
  const [from, to] = await whileRunning(processes, async () => {
    await until('the steps have begun', () => db.value(begun));
    await sleep(WARM_UP_MS);
    const before = await snapshot(db, processes);
    await sleep(SECONDS * 1000);
    const after = await snapshot(db, processes);
    // A batch that began in the window counts, because one that only ended in it does not.
    const later = `SELECT EXISTS (SELECT FROM pg_stat_activity
                                  WHERE datname = current_database() AND backend_type = 'client backend' AND xact_start < $1)`;
    await until('those batches have committed', async () => !(await db.value(later, after.at)));
    return [before, after];
  });
  const [{ count, seconds }] = await db.rows(
    `SELECT count(*)::int, extract(epoch FROM $2::timestamptz - $1)::float8 AS seconds
     FROM ${history} WHERE finished_at BETWEEN $1 AND $2`,
    from.at,
    to.at,
  );
  const used = [...to.times].reduce((sum, [thread, time]) => sum + time - (from.times.get(thread) ?? 0), 0);
  return { steps: count / seconds, cpu: used / count };
}

let shipsRow;

export const shipSteps = (runners) =>
  withDatabase({ 'ship.poll_interval': '10ms' }, async (db) => {
    await startSessions(db, SESSIONS);
    await db.rows('VACUUM ANALYZE');
    await db.rows('CHECKPOINT');
    // Comments go at the pace that the runner keeps for writes to GitHub.
    const processes = range(runners).map(() => launchRunner(db, { BENCH_CHORE_MS: 1000 }));
    const rate = await measure(db, 'ship_iterations', processes, 'SELECT min(last_iteration) > 3 FROM ship_continuations');
    assert(await db.value(`SELECT bool_and(detail LIKE 'Waiting for checks: %') FROM ship_intents`));
    shipsRow = await sampleRow(db, 'ship_iterations');
    assert(shipsRow, 'ship stored no row to compare');
    return rate;
  });

export const peerSteps = (name, workloadName, workers) =>
  withDatabase({ jit: 'off' }, async (db) => {
    const workload = WORKLOADS[workloadName];
    await startSessions(db, SESSIONS);
    await db.client.query(`${workload.tables}; DROP EXTENSION ship`);
    const producer = await (await import(`./contenders/${name}.mjs`)).openProducer(db.url);
    await producer.enqueue(await db.rows(workload.firstJobs));
    await producer.close();
    await db.rows('VACUUM ANALYZE');
    await db.rows('CHECKPOINT');
    const rate = await measure(db, 'history', range(workers).map(() => launchPeer(name, db, 'steps', workloadName)), 'SELECT EXISTS (SELECT FROM history)');
    if (shipsRow && workloadName === 'equal')
      assert.equal(await sampleRow(db, 'history'), shipsRow, `${name} does not store what ship stores: update step.mjs`);
    return rate;
  });
