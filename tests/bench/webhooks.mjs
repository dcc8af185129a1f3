// Delivers events as GitHub does: a signed request to the worker, here on a connection that stays open.
import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createServer } from 'node:net';
import { now } from './common.mjs';

export const SECRET = 'a-secret-for-the-benchmark';
export const signature = (body) => `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const agent = new Agent({ keepAlive: true });

/** Resolves, once it is answered, to the time at which it was sent. */
export async function deliver(port, payload) {
  const body = JSON.stringify(payload);
  const headers = { 'x-github-event': 'check_run', 'x-github-delivery': randomUUID(), 'x-hub-signature-256': signature(body) };
  const delivery = request({ agent, host: '127.0.0.1', port, method: 'POST', path: '/webhook', headers });
  await once(delivery, 'socket');
  const sentAt = now();
  const [response] = await once(delivery.end(body), 'response');
  await once(response.resume(), 'end');
  assert.equal(response.statusCode, 200);
  return sentAt;
}
