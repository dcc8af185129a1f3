// make memory [ACTIONS=100000]: a runner's memory and descriptors must stay flat as it works.
// bench-runner is the runner's loop with the benchmark's performers, and ship the whole program, which probes the
// stand-in GitHub and does a tenth as many. Each runs again under the sanitizers, which look for leaks at exit.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSessions } from '../bench/common.mjs';
import { SHIP, stepsTaken } from '../bench/job.mjs';
import { PULL_REQUESTS } from '../bench/reply.mjs';
import { createDatabase } from '../e2e/harness/index.mjs';
import { startGitHub } from '../github/index.mjs';
import { openFiles, residentKib } from './processes.mjs';

const ACTIONS = Number(process.env.ACTIONS || 100_000);
const STAGES = 10;
const ALLOWED_GROWTH = { kib: 2048, files: 32 };

/** Samples the runner after each tenth of the actions. */
async function watch(runner, actions, done) {
  const samples = [];
  while (samples.length < STAGES) {
    await sleep(200);
    assert.equal(runner.exitCode ?? runner.signalCode, null, 'the runner ended');
    if ((await done()) >= (actions * (samples.length + 1)) / STAGES)
      samples.push({ kib: residentKib(runner.pid), files: openFiles(runner.pid) });
  }
  return samples;
}

async function measure(program, args, actions, prepare) {
  const db = await createDatabase({ poll_interval: '10ms', comment_delay: '2s' });
  const github = await startGitHub({ validate: false });
  const done = await prepare(db, github);
  const env = {
    DATABASE_URL: db.url,
    GITHUB_API_URL: github.apiUrl,
    GITHUB_TOKEN: github.token,
    PATH: process.env.PATH,
    SHIP_CACHE_DIR: `${github.dir}/cache`,
    SHIP_LOG: 'warn',
    SHIP_WRITE_GAP_MS: 0,
    BENCH_REPLIES: PULL_REQUESTS.join('\n'),
    BENCH_CHORE_MS: 100,
  };
  const runner = spawn(program, args, { env, stdio: 'inherit' });
  const exited = once(runner, 'exit');
  try {
    const samples = await watch(runner, actions, done);
    runner.kill();
    assert.deepEqual(await exited, [0, null], `${program} did not exit cleanly`);
    return samples;
  } finally {
    runner.kill('SIGKILL');
    await Promise.all([github.close(), db.drop()]);
  }
}

async function answerFromMemory(db) {
  await startSessions(db, 1000);
  return () => db.value(stepsTaken(SHIP));
}

async function probeTheStandIn(db, github) {
  github.limits.set({ core: 1e9, graphql: 1e9 });
  for (const pr of github.createRepo('acme/widgets').openPrs(50, { ci: 'hold' }))
    await db.rows('SELECT ship_start($1)', pr.ref);
  let probes = 0;
  return () => (probes += github.requests.splice(0).filter(({ operation }) => operation === 'issues/get').length);
}

for (const [name, args, actions, prepare] of [
  ['bench-runner', [], ACTIONS, answerFromMemory],
  ['ship', ['serve'], ACTIONS / 10, probeTheStandIn],
]) {
  const samples = await measure(`build/${name}`, args, actions, prepare);
  for (const [what, allowed] of Object.entries(ALLOWED_GROWTH)) {
    const values = samples.map((sample) => sample[what]);
    console.log(`${name}, ${actions} actions, ${what} after each tenth: ${values.join(' ')}`);
    const growth = Math.max(...values.slice(STAGES / 2)) - Math.max(...values.slice(0, STAGES / 2));
    assert.ok(growth <= allowed, `${what} grew by ${growth} in the second half`);
  }
  await measure(`build/asan/${name}`, args, actions, prepare);
  console.log(`${name}, ${actions} actions: clean under ASan, UBSan and LeakSanitizer`);
}
