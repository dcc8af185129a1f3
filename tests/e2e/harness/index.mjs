// The end-to-end harness. tests/README.md describes it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { audit, evidence } from './audit.mjs';
import { createDatabase } from './database.mjs';
import { until } from './until.mjs';
import { createWorld } from './world.mjs';

export { BROKEN, FIXED, STARTER } from '../../github/index.mjs';
export { Database, createDatabase } from './database.mjs';
export { READY, Session } from './session.mjs';
export { freePort } from './ship.mjs';
export { audit, createWorld, until };

/** Options for a test that uses Gemini CLI or Playwright. Debian 12 and Ubuntu 24.04 have Node.js 18. */
export const NODE_20 = { skip: parseInt(process.versions.node) < 20 && 'needs Node.js 20' };

async function play(t, options, body) {
  const db = await createDatabase(options.settings, options.cluster);
  const world = await createWorld(db, options);
  try {
    await body({ ...world, until, t });
    await world.close();
    assert.deepEqual(await audit(world), []);
  } catch (error) {
    const story = await evidence(world);
    await world.close();
    throw new Error(`${error.message}\n${story}`, { cause: error });
  } finally {
    await db.drop();
  }
}

export function scenario(name, ...rest) {
  const body = rest.pop();
  const [options = {}] = rest;
  const { skip, todo, only, timeout } = options;
  return test(name, { skip, todo, only, timeout }, (t) => play(t, options, body));
}
