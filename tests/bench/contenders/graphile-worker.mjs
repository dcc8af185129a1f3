import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import pg from 'pg';
import { STORE, sharingCommits, takeSteps } from '../job.mjs';

const logger = new Logger(() => (level, message) => level === 'error' && console.error(message));

const BATCHED = { completeJobBatchDelay: 0, failJobBatchDelay: 0 };
const OPTIONS = {
  steps: { ...BATCHED, concurrentJobs: 1000, localQueue: { size: 1001 }, pollInterval: 100 },
  latency: { ...BATCHED, concurrentJobs: 24, localQueue: { size: 500 }, pollInterval: 100 },
  idle: { ...BATCHED, concurrentJobs: 24, localQueue: { size: 500 } },
};

export async function openProducer(connectionString) {
  const utils = await makeWorkerUtils({ connectionString, logger });
  await utils.migrate();
  return {
    enqueue: (jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'step', payload }))),
    event: (payload) => utils.addJob('probe', payload),
    timers: (timers) => utils.addJobs(timers.map((payload) => ({ identifier: 'probe', payload, runAt: new Date(payload.due) }))),
    close: () => utils.release(),
  };
}

export async function work(connectionString, test, probe) {
  const pool = new pg.Pool({ connectionString, max: 24 });
  const text = `WITH ${STORE} SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
    SELECT ('step', job, null, null, null, null, null, null)::graphile_worker.job_spec
    FROM json_array_elements($9) job))`;
  const step = sharingCommits(250, async (jobs) => {
    const { values, next } = takeSteps(jobs);
    await pool.query({ name: 'step', text, values: [...values, JSON.stringify(next)] });
  });
  await run({
    logger,
    noHandleSignals: true,
    parsedCronItems: [],
    preset: { worker: { connectionString, maxPoolSize: 25, ...OPTIONS[test] } },
    taskList: { step, probe },
  });
}
