// The benchmark is fair only while its peers store what ship stores, and a change to the policy's state breaks that.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { PULL_REQUESTS } from '../bench/reply.mjs';
import { WORKLOADS, sampleRow } from '../bench/step.mjs';
import { scenario } from './harness/index.mjs';

const BENCH_RUNNER = fileURLToPath(new URL('../../build/asan/bench-runner', import.meta.url));

async function shipsRow({ db, github, until }) {
  const env = {
    DATABASE_URL: db.url,
    GITHUB_API_URL: github.apiUrl,
    GITHUB_TOKEN: github.token,
    BENCH_REPLIES: PULL_REQUESTS.join('\n'),
  };
  const runner = spawn(BENCH_RUNNER, [], { env, stdio: 'inherit' });
  const exited = once(runner, 'exit');
  try {
    return await until('ship has taken the step', () => sampleRow(db, 'ship_iterations'));
  } finally {
    runner.kill();
    assert.deepEqual(await exited, [0, null]);
  }
}

async function peersRow(db, { tables, firstJobs, sql, write }) {
  await db.pool.query(tables);
  const first = write(await db.rows(firstJobs));
  for (const { values } of [first, write(first.next)]) await db.rows(`WITH ${sql} SELECT`, ...values);
  return sampleRow(db, 'history');
}

scenario("the benchmark's peers store the history row that ship stores", async (world) => {
  await world.db.rows(`SELECT ship_start('acme/widgets#1')`);
  const expected = await shipsRow(world);
  assert.equal(await peersRow(world.db, WORKLOADS.equal), expected);
});
