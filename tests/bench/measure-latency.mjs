// From an event, or a timer's due time, to the start of the handler that claimed it.
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK, now, quantile, range, until, withDatabase } from './common.mjs';
import { launchPeer, launchRunner, whileRunning } from './processes.mjs';
import { checkEvent, ingest, makeWaitingSessions } from './waiting.mjs';

const WARM_UP = 50;
const SAMPLES = QUICK ? 200 : 400;

const summary = (delays) => ({ p50: quantile(delays, 0.5), p99: quantile(delays, 0.99) });

async function delaysOf(expected, { probes }) {
  await until('every probe has begun', () => expected.every(({ number, due }) => probes.get(number) > due - 5), 60);
  return expected.map(({ number, due }) => probes.get(number) - due);
}

export async function eventDelays(numbers, send, worker) {
  const sent = [];
  for (const number of numbers) {
    await sleep(5 + Math.random() * 10);
    const payload = checkEvent(number);
    sent.push({ number, due: now() });
    await send(payload);
  }
  return delaysOf(sent, worker);
}

async function measure(producer, worker) {
  const after = (skipped, count) => range(count).map((n) => n + skipped);
  await eventDelays(after(0, WARM_UP), producer.event, worker);
  const wake = await eventDelays(after(WARM_UP, SAMPLES), producer.event, worker);
  const first = Date.now() + 3000;
  const timers = after(WARM_UP + SAMPLES, SAMPLES).map((number) => ({
    number,
    due: first + Math.round(Math.random() * SAMPLES * 10),
  }));
  await producer.timers(timers);
  await sleep(first + SAMPLES * 10 - Date.now());
  return { wake: summary(wake), timer: summary(await delaysOf(timers, worker)) };
}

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
    const producer = { event: (payload) => ingest(db, payload), timers: (timers) => setTimers(db, timers) };
    return whileRunning([launchRunner(db, { BENCH_ANNOUNCE: 1, BENCH_CHORE_MS: 1000 })], (runner) => measure(producer, runner));
  });

export const peerLatency = (name) =>
  withDatabase({ jit: 'off' }, async (db) => {
    await db.rows('DROP EXTENSION ship');
    const producer = await (await import(`./contenders/${name}.mjs`)).openProducer(db.url);
    try {
      return await whileRunning([launchPeer(name, db, 'latency')], async (worker) => {
        await until(`${name} is up`, () => producer.event({ number: 0 }).then(() => worker.probes.has(0), () => false), 60);
        return measure(producer, worker);
      });
    } finally {
      await producer.close();
    }
  });
