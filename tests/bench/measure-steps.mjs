// Steps a second, with every session always due. A step is counted by its history row.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK, range, startSessions, until, withDatabase } from './common.mjs';
import { launchPeer, launchRunner, whileRunning } from './processes.mjs';
import { WORKLOADS } from './step.mjs';

const SESSIONS = Number(process.env.SESSIONS ?? 10_000);
const SECONDS = Number(process.env.STEP_SECONDS ?? (QUICK ? 4 : 8));
const WARM_UP_MS = 2000;

async function timeWindow(db, history) {
  const clock = () => db.value('SELECT clock_timestamp()::text');
  await until('a step is taken', () => db.value(`SELECT EXISTS (SELECT FROM ${history})`));
  await sleep(WARM_UP_MS);
  const from = await clock();
  await sleep(SECONDS * 1000);
  const to = await clock();
  // Batches that began in the window must be in the count, as those that ended in it are not.
  await sleep(500);
  return [from, to];
}

async function measure(db, history, processes, settle) {
  const window = await whileRunning(processes, async () => {
    await settle?.();
    return timeWindow(db, history);
  });
  return db.value(
    `SELECT count(*) / extract(epoch FROM $2::timestamptz - $1)::float8 FROM ${history} WHERE finished_at BETWEEN $1 AND $2`,
    ...window,
  );
}

/** A history row, with its numbers and the head commit masked, for comparing ship's with a peer's. */
async function sampleRow(db, history) {
  const row = await db.value(
    `SELECT jsonb_build_array(kind, verdict_json, inputs::jsonb)::text FROM ${history}
     WHERE verdict_json->>'detail' LIKE '%: typecheck,%' AND inputs::jsonb#>>'{state,detail}' LIKE '%: lint,%' LIMIT 1`,
  );
  return row?.replace(/\be+\d*"/g, 'HEAD"').replace(/[\d.]*\d/g, '0');
}

let shipsRow;

export const shipSteps = (runners) =>
  withDatabase({ 'ship.poll_interval': '10ms' }, async (db) => {
    await startSessions(db, SESSIONS);
    await db.rows('VACUUM ANALYZE');
    await db.rows('CHECKPOINT');
    // Comments go at the pace that the runner keeps for writes to GitHub.
    const processes = range(runners).map(() => launchRunner(db, { BENCH_TASK_MS: 1000 }));
    const rate = await measure(db, 'ship_iterations', processes, () =>
      until('every session has begun', () => db.value('SELECT min(last_iteration) > 3 FROM ship_continuations')),
    );
    assert(await db.value(`SELECT bool_and(detail LIKE 'Waiting for checks: %') FROM ship_intents`));
    shipsRow = await sampleRow(db, 'ship_iterations');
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
    const rate = await measure(db, 'history', range(workers).map(() => launchPeer(name, db, 'steps', workloadName)));
    const row = workloadName === 'equal' && (await sampleRow(db, 'history'));
    if (row && shipsRow) assert.equal(row, shipsRow, `${name} does not store what ship stores: update step.mjs`);
    return rate;
  });
