// Usage: make bench-soak [QUICK=1]
// Event to claim, minute by minute, while another connection's snapshot keeps every dead row.
import pg from 'pg';
import { QUICK, now, printTable, quantile, range, withDatabase } from './common.mjs';
import { eventDelays, launchListener } from './measure-latency.mjs';
import { whileRunning } from './processes.mjs';
import { makeWaitingSessions } from './waiting.mjs';
import { freePort } from './webhooks.mjs';

const SESSIONS = 10_000;
const MINUTES = QUICK ? 1 : 10;

let sent = 0;

async function oneMinute(port, runner) {
  const delays = [];
  for (const end = now() + 60_000; now() < end; ) {
    const numbers = range(500).map(() => (sent++ % SESSIONS) + 1);
    delays.push(...(await eventDelays(numbers, port, runner)));
  }
  return [sent, quantile(delays, 0.5), quantile(delays, 0.99)];
}

await withDatabase({}, async (db) => {
  await makeWaitingSessions(db, SESSIONS);
  const holder = new pg.Client(db.url);
  await holder.connect();
  await holder.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM ship_continuations');
  const rows = [];
  const port = await freePort();
  await whileRunning([launchListener(db, port)], async (runner) => {
    for (const minute of range(MINUTES)) rows.push([minute, ...(await oneMinute(port, runner))]);
  });
  await holder.end();
  printTable(['minute', 'events so far', 'p50 ms', 'p99 ms'], rows);
});
