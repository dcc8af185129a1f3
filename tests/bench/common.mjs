import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

export const QUICK = Boolean(process.env.QUICK);
export const REPOS = 20;

// Date.now() is too coarse, so this finds the instant at which it turns over.
const clockOffset = (() => {
  let best = -Infinity;
  for (const until = performance.now() + 20; performance.now() < until; ) {
    best = Math.max(best, Date.now() - performance.now());
  }
  return best;
})();

/** Milliseconds on the wall clock, to a microsecond. */
export const now = () => performance.now() + clockOffset;

export const range = (count) => Array.from({ length: count }, (_, i) => i + 1);
export const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(q * values.length) - 1)];
export const rounded = (number) => Number(number.toPrecision(3));

export async function until(what, condition, seconds = 300) {
  for (const limit = now() + seconds * 1000; !(await condition()); await sleep(100)) {
    if (now() > limit) throw new Error(`gave up waiting until ${what}`);
  }
}

export function printTable(heading, rows) {
  const cells = [heading, heading.map(() => '---'), ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? rounded(cell).toLocaleString('en') : (cell ?? ''))),
  );
  const widths = heading.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  for (const row of cells) console.log(`| ${row.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`);
  console.log();
}

const urlOf = (name) => `postgresql://${process.env.PGUSER}@${encodeURIComponent(process.env.PGHOST)}/${name}`;

async function connect(name) {
  const client = new pg.Client(urlOf(name));
  await client.connect();
  return client;
}

/** Runs `body` on a new database that has ship, and refuses a server that is not durable. */
export async function withDatabase(settings, body) {
  const name = `bench_${randomBytes(6).toString('hex')}`;
  const admin = await connect('postgres');
  await admin.query(`CREATE DATABASE ${name}`);
  for (const [key, value] of Object.entries(settings)) await admin.query(`ALTER DATABASE ${name} SET ${key} = '${value}'`);
  const client = await connect(name);
  const rows = async (text, ...values) => (await client.query(text, values)).rows;
  const value = async (...query) => Object.values((await rows(...query))[0] ?? {})[0];
  try {
    if (!(await value(`SELECT current_setting('fsync')::bool AND current_setting('synchronous_commit') = 'on'`))) {
      throw new Error('fsync and synchronous_commit must be on');
    }
    await rows('CREATE EXTENSION ship');
    return await body({ name, url: urlOf(name), client, rows, value });
  } finally {
    await client.end();
    await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await admin.end();
  }
}

export async function startSessions(db, count) {
  for (let first = 1; first <= count; first += 1000) {
    await db.rows(
      `SELECT count(ship_start(format('acme/r%s#%s', n % ${REPOS}, n))) FROM generate_series($1::int, $2) n`,
      first,
      Math.min(first + 999, count),
    );
  }
}
