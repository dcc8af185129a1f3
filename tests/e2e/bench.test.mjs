// The benchmark is fair only while ship and its peers record history by the same rule.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { FIRST_JOBS, PEER, SHIP, STORE, TABLES, stepsTaken, takeSteps } from '../bench/job.mjs';
import { PULL_REQUESTS } from '../bench/reply.mjs';
import { scenario } from './harness/index.mjs';

const BENCH_RUNNER = fileURLToPath(new URL('../../build/asan/bench-runner', import.meta.url));

scenario("the benchmark's peers record the decisions that ship records", { settings: { poll_interval: '10ms' } }, async (world) => {
  const { db, github, until } = world;
  await db.rows(`SELECT ship_start('acme/widgets#1')`);
  const env = { DATABASE_URL: db.url, GITHUB_API_URL: github.apiUrl, GITHUB_TOKEN: github.token, BENCH_REPLIES: PULL_REQUESTS.join('\n') };
  const runner = spawn(BENCH_RUNNER, [], { env, stdio: 'inherit' });
  const exited = once(runner, 'exit');
  // The first round of replies also has ship's one-off reads, so the count starts after it.
  const after = (steps) =>
    until(`ship has taken ${steps} steps`, async () => {
      const counts = await db.row(`SELECT (${stepsTaken(SHIP)}) AS steps, (${SHIP.history})::int AS rows`);
      return counts.steps >= steps && counts;
    });
  const [from, to] = await Promise.all([2, 5].map((rounds) => after(rounds * PULL_REQUESTS.length))).finally(() => runner.kill());
  assert.deepEqual(await exited, [0, null]);

  await db.pool.query(TABLES);
  const rowsAfter = [0];
  for (let jobs = await db.rows(FIRST_JOBS); rowsAfter.length <= to.steps; ) {
    const { values, next } = takeSteps(jobs);
    await db.rows(`WITH ${STORE} SELECT`, ...values);
    rowsAfter.push(Number(await db.value(PEER.history)));
    jobs = next;
  }
  assert.equal(to.rows - from.rows, rowsAfter[to.steps] - rowsAfter[from.steps]);
});
