// From a webhook's request, or a timer's due time, to the start of the handler that claimed it.
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK, quantile, range, until, withDatabase } from './common.mjs';
import { COMMENT_MS } from './job.mjs';
import { launchPeer, launchRunner, whileRunning } from './processes.mjs';
import { checkEvent, makeWaitingSessions } from './waiting.mjs';
import { SECRET, deliver, freePort } from './webhooks.mjs';

const WARM_UP = 100;
const TIMER_GAP_MS = 5;
const SAMPLES = QUICK ? 200 : 400;

const summary = (delays) => ({ p50: quantile(delays, 0.5), p99: quantile(delays, 0.99) });

async function delaysOf(expected, { probes }) {
  await until('every probe has begun', () => expected.every(({ number, due }) => probes.get(number) > due - 5), 60);
  return expected.map(({ number, due }) => probes.get(number) - due);
}

export async function eventDelays(numbers, port, worker) {
  await until('the worker listens', () => deliver(port, checkEvent(0)).catch(() => false), 60);
  const sent = [];
  for (const number of numbers) {
    await sleep(3 + Math.random() * 6);
    sent.push({ number, due: await deliver(port, checkEvent(number)) });
  }
  return delaysOf(sent, worker);
}

async function measure(port, setTimers, worker) {
  const after = (skipped, count) => range(count).map((n) => n + skipped);
  const wake = (await eventDelays(range(WARM_UP + SAMPLES), port, worker)).slice(WARM_UP);
  const first = Date.now() + 2000;
  const timers = after(WARM_UP + SAMPLES, SAMPLES).map((number) => ({
    number,
    due: first + Math.round(Math.random() * SAMPLES * TIMER_GAP_MS),
  }));
  await setTimers(timers);
  await sleep(first + SAMPLES * TIMER_GAP_MS - Date.now());
  return { wake: summary(wake), timer: summary(await delaysOf(timers, worker)) };
}

export const launchListener = (db, port) =>
  launchRunner(db, { BENCH_LISTEN: `127.0.0.1:${port}`, GITHUB_WEBHOOK_SECRET: SECRET, BENCH_CHORE_MS: COMMENT_MS });

// The policy's own timers lie minutes away, so this brings them forward as a push to the base does.
const setTimers = (db, timers) =>
  db.rows(
    `WITH moved AS (
       UPDATE ship_continuations c SET wake_at = to_timestamp(t.due / 1000), recheck_at = NULL
       FROM jsonb_to_recordset($1) t (number int, due numeric) JOIN ship_intents i ON i.pr_number = t.number
       WHERE c.intent_id = i.id RETURNING wake_at)
     SELECT ship_internal.work_due(min(wake_at)) FROM moved`,
    JSON.stringify(timers),
  );

export const shipLatency = () =>
  withDatabase({}, async (db) => {
    await makeWaitingSessions(db, WARM_UP + 2 * SAMPLES);
    const port = await freePort();
    return whileRunning([launchListener(db, port)], (runner) => measure(port, (timers) => setTimers(db, timers), runner));
  });

export const peerLatency = (name) =>
  withDatabase({ jit: 'off' }, async (db) => {
    await db.rows('DROP EXTENSION ship');
    const producer = await (await import(`./contenders/${name}.mjs`)).openProducer(db.url);
    try {
      const port = await freePort();
      return await whileRunning([launchPeer(name, db, 'latency', port)], (worker) => measure(port, producer.timers, worker));
    } finally {
      await producer.close();
    }
  });
