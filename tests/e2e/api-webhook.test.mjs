import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { Api } from './harness/api.mjs';
import { scenario } from './harness/index.mjs';

const MIB = 1024 * 1024;
const SLOW_POLLS = { settings: { poll_interval: '1h' } };

const signedHeaders = (body, secret) => ({
  'x-github-event': 'pull_request',
  'x-github-delivery': randomUUID(),
  'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
});

/** A runner with a waiting session, and the means to announce an edit to its pull request. */
async function listening({ repo, ship, github }) {
  const runner = await ship.serve({ webhooks: true });
  const pr = repo.openPr({ ci: ['hold'] });
  const session = await ship.start(pr);
  await session.diagnosed('waiting');
  const deliver = (body, headers) =>
    new Api(runner.url).call('POST', '/webhook', body, { ...signedHeaders(body, github.webhooks.secret), ...headers });
  const event = (title) =>
    `{"action": "synchronize", "repository": {"full_name": "acme/widgets", "name": "widgets",
      "owner": {"login": "acme"}}, "pull_request": {"number": ${pr.number}, "title": "${title}"}}`;
  return { runner, deliver, event };
}

async function rawRequest(runner, text) {
  const socket = connect(new URL(runner.url).port, '127.0.0.1');
  socket.on('error', () => {});
  await once(socket, 'connect');
  await new Promise((resolve) => socket.write(text, resolve));
  return socket;
}

const uploadOf = (length) => `POST /webhook HTTP/1.1\r\nHost: ship\r\nContent-Length: ${length}\r\n\r\n`;

scenario('takes JSON and forms, whatever bytes they hold', SLOW_POLLS, async (world) => {
  const { deliver, event } = await listening(world);
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  const bodies = [
    [event('plain')],
    [event('NUL \\u0000, half a pair \\ud800, and no escape \\\\u0000')],
    [Buffer.from(event('\xff\xfe\xc3'), 'latin1')],
    [String(new URLSearchParams({ payload: event('a + b & 100% é') })), form],
    [event('x'.repeat(25_000_000))],
  ];
  for (const [body, headers] of bodies) {
    const reply = await deliver(body, headers);
    assert.deepEqual([reply.status, reply.body], [200, { woke: 1 }], String(body).slice(0, 250));
  }
  const again = { 'x-github-delivery': 'once' };
  assert.deepEqual([(await deliver(event(''), again)).body, (await deliver(event(''), again)).body], [{ woke: 1 }, { woke: 0 }]);
});

scenario('refuses what is unsigned, malformed or too large', SLOW_POLLS, async (world) => {
  const { runner, deliver, event } = await listening(world);
  const right = signedHeaders(event(''), world.github.webhooks.secret)['x-hub-signature-256'];
  const wrong = signedHeaders(event(''), 'another secret')['x-hub-signature-256'];
  for (const signature of ['', 'sha256=', wrong, right.slice(0, -2), `${right}00`, right.slice(7), 'sha256=zz']) {
    assert.equal((await deliver(event(''), { 'x-hub-signature-256': signature })).status, 401, signature);
  }
  for (const body of ['', '[]', '{', 'payload=']) assert.equal((await deliver(body)).status, 400, body);
  assert.equal((await deliver(event(''), { 'x-github-delivery': '' })).status, 400);

  const chunk = 25 * MIB + 1;
  const chunked = `POST /webhook HTTP/1.1\r\nHost: ship\r\nTransfer-Encoding: chunked\r\n\r\n${chunk.toString(16)}\r\n`;
  for (const request of [uploadOf(chunk), `${chunked}${'x'.repeat(chunk)}\r\n0\r\n\r\n`]) {
    const socket = await rawRequest(runner, request);
    assert.match(String(await once(socket, 'data')), /^HTTP\/1.1 413/);
    socket.destroy();
  }
});

scenario('takes no webhook without a secret', async ({ ship }) => {
  const runner = await ship.serve({ listen: true, env: { GITHUB_WEBHOOK_SECRET: '' } });
  const reply = await new Api(runner.url).call('POST', '/webhook', '{}', signedHeaders('{}', ''));
  assert.equal(reply.status, 403);
  assert.match(reply.body.error.hint, /GITHUB_WEBHOOK_SECRET/);
});

scenario('answers only after the commit, and not 2xx if that fails', SLOW_POLLS, async (world) => {
  const { db, until } = world;
  const { deliver, event } = await listening(world);
  await world.github.webhooks.idle();
  const blocker = await db.pool.connect();
  await blocker.query('BEGIN; LOCK ship_internal.deliveries');
  const reply = deliver(event(''), { 'x-github-delivery': 'cut-short' });
  const blocked = `SELECT pg_cancel_backend(pid) FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%ship_ingest%'`;
  await until('the delivery waits for the lock', () => db.value(blocked));
  assert.equal((await reply).status, 503);
  await blocker.query('ROLLBACK');
  blocker.release();
  assert.deepEqual((await deliver(event(''), { 'x-github-delivery': 'cut-short' })).body, { woke: 1 });
});

scenario('a webhook is taken even if the claim that goes with it is refused', SLOW_POLLS, async (world) => {
  const { db, github } = world;
  const { deliver, event } = await listening(world);
  await github.webhooks.idle();
  await db.rows('UPDATE ship_internal.runners SET gone_at = now()');
  const reply = await deliver(event(''));
  assert.deepEqual([reply.status, reply.body], [200, { woke: 1 }]);
});

scenario('idle and stalled clients lose their place to a webhook', SLOW_POLLS, async (world) => {
  const { runner, deliver, event } = await listening(world);
  const open = async (count, text) => {
    const sockets = [];
    while (sockets.length < count) sockets.push((await rawRequest(runner, text(sockets.length))).resume());
    return sockets;
  };
  const stillOpen = (sockets) => sockets.filter((socket) => !socket.destroyed).length;

  const idle = await open(600, (n) => ['', 'POST /web', `${uploadOf(100)}{`][n % 3]);
  assert.equal((await deliver(event(''))).status, 200);
  await world.until('the oldest connections are dropped', () => stillOpen(idle) <= 400);

  const almostAll = uploadOf(25 * MIB) + 'x'.repeat(25 * MIB - 1);
  const stalled = await open(7, () => almostAll);
  assert.equal((await deliver(event('x'.repeat(10 * MIB)))).status, 200);
  await world.until('no more than 128 MiB is held', () => stillOpen(stalled) <= 5);
  for (const socket of [...idle, ...stalled]) socket.destroy();
});
