// Usage: make bench-scale [QUICK=1]
// Times each function, view, runbook query and API route with 10,000 live and 1,000,000 finished sessions.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort } from '../e2e/harness/ship.mjs';
import { QUICK, REPOS, now, printTable, quantile, range, until, withDatabase } from './common.mjs';
import { launchServer, whileRunning } from './processes.mjs';
import { checkEvent, ingest, makeWaitingSessions } from './waiting.mjs';

const LIVE = 10_000;
const FINISHED = QUICK ? 100_000 : 1_000_000;
const ONE = { goal: 2, calls: 101 };
const MANY = { goal: 100, calls: 7 };

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const results = [];
let taken = 0;

/** Each call gets a live session that no other has used. */
async function time(name, { goal, calls }, call) {
  const times = [];
  for (const number of range(calls).map(() => ++taken)) {
    const session = { number, ref: `acme/r${number % REPOS}#${number}` };
    const timed = await call(session);
    const began = now();
    await timed();
    times.push(now() - began);
  }
  const median = quantile(times, 0.5);
  results.push([name, median, quantile(times, 1), goal, median > goal ? 'missed' : '']);
}

async function timeSql(db) {
  const idOf = ({ ref }) => db.value('SELECT ship_id($1)', ref);
  await time('ship_start', ONE, ({ ref }) => () => db.rows('SELECT ship_start($1)', ref.replace('acme', 'new')));
  await time('ship_mission', ONE, ({ ref }) => () => db.rows('SELECT ship_mission($1)', ref.replace('acme', 'newer')));
  await time('ship_id', ONE, (session) => () => idOf(session));
  await time('ship_ingest', ONE, ({ number }) => () => ingest(db, checkEvent(number)));
  const calls = ['why($1)', 'replay($1)', 'stop($1)', 'resume($1)', 'abort($1)', `instruct($1, 'Try again.')`];
  for (const call of [...calls, `override($1, '{"builder": {"checkpoint": true}}')`]) {
    await time(`ship_${call.split('(')[0]}`, ONE, async (session) => {
      const id = await idOf(session);
      if (call.startsWith('resume')) await db.rows('SELECT ship_stop($1)', id);
      return () => db.rows(`SELECT * FROM ship_${call}`, id);
    });
  }
  // The rows reach the client, which does not parse them.
  for (const { viewname } of await db.rows(`SELECT viewname FROM pg_views WHERE viewname ~ '^ship_' ORDER BY 1`)) {
    await time(viewname, MANY, () => () => db.client.query(`COPY (SELECT * FROM ${viewname}) TO STDOUT`));
  }
  const examples = [...read('../../docs/runbook.md').matchAll(/^```sql\n([^]*?)^```/gm)];
  for (const query of examples.flatMap(([, block]) => block.trim().split(/;\n/))) {
    const name = `runbook: ${query.replace(/\s+/g, ' ').slice(0, 44)}`;
    await time(name, query.includes('acme/') ? ONE : MANY, ({ ref }) => () => db.rows(query.replaceAll('acme/widgets#12', ref)));
  }
}

async function timeApi(db, origin) {
  const headers = { authorization: `Bearer ${await db.value(`SELECT ship_create_token('bench', 'operator')`)}` };
  const agent = new Agent({ keepAlive: true });
  // fetch() would add about a millisecond of its own.
  async function send(method, path, body) {
    const reply = await new Promise((resolve, reject) =>
      request(origin + path, { method, headers, agent }, resolve).on('error', reject).end(JSON.stringify(body)),
    );
    const said = await text(reply);
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${said}`);
  }
  await until('the runner listens', () => send('GET', '/healthz').then(() => true, () => false), 20);
  const lists = ['', '?status=human_took_over', '?status=auto_merged', '?repo=acme/r7', '?q=nowhere'];
  for (const path of ['/metrics', '/v1/board', '/v1/board?q=upload', '/v1/insights', '/v1/missions', ...lists.map((query) => `/v1/sessions${query}`)]) {
    await time(`GET ${path}`, MANY, () => () => send('GET', path));
  }
  await time('GET /healthz', ONE, () => () => send('GET', '/healthz'));
  await time('POST /v1/sessions', ONE, ({ ref }) => () => send('POST', '/v1/sessions', { ref: ref.replace('acme', 'newest') }));
  for (const [method, path, body] of [
    ['GET', ''],
    ['GET', '/iterations'],
    ['POST', '/pause'],
    ['POST', '/resume'],
    ['POST', '/stop'],
    ['POST', '/instructions', { text: 'Try again.' }],
    ['PUT', '/agents-override', { agents: { builder: { checkpoint: true } } }],
  ]) {
    await time(`${method} /v1/sessions/ID${path}`, ONE, async ({ ref }) => {
      const id = await db.value('SELECT ship_id($1)', ref);
      if (path === '/resume') await db.rows('SELECT ship_stop($1)', id);
      return () => send(method, `/v1/sessions/${id}${path}`, body);
    });
  }
}

await withDatabase({}, async (db) => {
  await makeWaitingSessions(db, LIVE);
  // The runner then serves the API, and takes no work that would need GitHub.
  await db.rows(`ALTER DATABASE ${db.name} SET ship.suspended = on`);
  await db.rows(read('history.sql'), FINISHED);
  await db.rows('SELECT ship_internal.settle_tallies()');
  await db.rows('VACUUM ANALYZE');
  await db.rows('CHECKPOINT');
  const address = `127.0.0.1:${await freePort()}`;
  await whileRunning([launchServer(db, address)], async () => {
    await timeApi(db, `http://${address}`);
    await timeSql(db);
  });
});
printTable([`${LIVE} live, ${FINISHED} finished`, 'median ms', 'worst ms', 'goal', ''], results);
