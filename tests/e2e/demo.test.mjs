import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { READY, createDatabase } from './harness/index.mjs';

const PLAY = fileURLToPath(new URL('../demo/play.mjs', import.meta.url));

test('the demo plays a pull request and then a mission in the same database', async (t) => {
  const db = await createDatabase();
  t.after(() => db.drop());
  const env = { ...process.env, DATABASE_URL: db.url };
  for (const args of [[], ['--mission']]) {
    const { stdout } = await promisify(execFile)(process.execPath, [PLAY, ...args], {
      env,
      timeout: 120_000,
    });
    for (const line of [
      /stand-in.*scripted/,
      `Final status: +${READY}`,
      /psql '/,
      /Console: +http:\S+#token=/,
    ]) {
      assert.match(stdout, new RegExp(line));
    }
  }
  assert.deepEqual(await db.rows('SELECT repo, status FROM ship_intents ORDER BY created_at'), [
    { repo: 'shop', status: READY },
    { repo: 'shop-2', status: READY },
  ]);
});
