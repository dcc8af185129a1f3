import { PgBoss } from 'pg-boss';
import { STORE, takeSteps } from '../job.mjs';

const FETCHING = {
  batchSize: 500,
  burstWhenBatchFull: true,
  pollingIntervalSeconds: 0.5,
  notifyPollingIntervalSeconds: 0.5,
};

function start(connectionString, options) {
  const boss = new PgBoss({ connectionString, openTelemetry: { enabled: false }, schedule: false, ...options });
  return boss.on('error', console.error).start();
}

export async function openProducer(url) {
  const boss = await start(url, { supervise: false });
  await boss.createQueue('step', { notify: true });
  await boss.createQueue('probe', { notify: true });
  return {
    enqueue: (jobs) => boss.insert('step', jobs.map((data) => ({ data }))),
    event: (data) => boss.send('probe', data),
    timers: (timers) => boss.insert('probe', timers.map((data) => ({ data, startAfter: new Date(data.due) }))),
    close: () => boss.stop({ graceful: false }),
  };
}

export async function work(url, test, probe) {
  const boss = await start(url, { useListenNotify: true });
  if (test !== 'steps') {
    return boss.work('probe', test === 'idle' ? {} : FETCHING, async (jobs) => jobs.forEach(({ data }) => probe(data)));
  }
  return boss.work('step', { ...FETCHING, localConcurrency: 4, transactional: true }, async (jobs, db) => {
    const { values, next } = takeSteps(jobs.map(({ data }) => data));
    await db.executeSql(`WITH ${STORE} SELECT`, values);
    await boss.insert('step', next.map((data) => ({ data })), { db });
  });
}
