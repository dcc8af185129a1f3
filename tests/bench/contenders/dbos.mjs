// A session is one workflow, whose steps are checkpointed but not claimed. Nothing but the database is contacted.
import { randomUUID } from 'node:crypto';
import { DBOS, DBOSClient } from '@dbos-inc/dbos-sdk';
import pg from 'pg';
import { now, range } from '../common.mjs';
import { STORE, sharingCommits, takeSteps } from '../job.mjs';

const AT_ONCE = 500;
const INBOXES = 20;

function launch(systemDatabaseUrl) {
  DBOS.setConfig({
    name: 'bench',
    applicationVersion: '1',
    systemDatabaseUrl,
    systemDatabasePoolSize: 24,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: 'error',
  });
  return DBOS.launch();
}

export async function openProducer(url) {
  await launch(url);
  await DBOS.shutdown();
  const client = await DBOSClient.create({ systemDatabaseUrl: url, applicationName: 'bench' });
  async function enqueueAll(workflowName, inputs) {
    const db = new pg.Client(url);
    await db.connect();
    await db.query('BEGIN');
    for (const input of inputs) await client.enqueueInTransaction(db, { queueName: 'work', workflowName, appVersion: '1' }, input);
    await db.query('COMMIT');
    await db.end();
  }
  return {
    enqueue: (jobs) => enqueueAll('session', jobs.slice(0, 2 * AT_ONCE)),
    event: (message) => client.send(`inbox-${(message.number % INBOXES) + 1}`, message, 'event', randomUUID()),
    timers: (timers) => enqueueAll('sleeper', timers),
    close: () => client.destroy(),
  };
}

export async function work(url, test, probe) {
  const pool = new pg.Pool({ connectionString: url, max: 12 });
  const step = sharingCommits(250, async (jobs) => {
    const { values, next } = takeSteps(jobs);
    await pool.query({ name: 'step', text: `WITH ${STORE} SELECT`, values });
    return next;
  });
  const define = (name, body) => DBOS.registerWorkflow(body, { name });
  define('session', async (first) => {
    for (let job = first; ; ) job = await DBOS.runStep(() => step(job), { name: 'step' });
  });
  define('sleeper', async (timer) => {
    await DBOS.sleep(timer.due - now());
    probe(timer);
  });
  const inbox = define('inbox', async () => {
    for (;;) probe(await DBOS.recv('event', 3600));
  });
  await launch(url);
  await DBOS.registerQueue('work', {
    workerConcurrency: test === 'steps' ? AT_ONCE : undefined,
    minPollingIntervalMs: test === 'idle' ? undefined : 100,
  });
  for (const n of range(test === 'latency' ? INBOXES : 0)) await DBOS.startWorkflow(inbox, { workflowID: `inbox-${n}` })();
}
