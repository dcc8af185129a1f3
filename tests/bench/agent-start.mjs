// Times a check turning red to the agent's first command, on a large repository.
// Usage: make all && SHIP_BIN=build/ship scripts/cluster with node tests/bench/agent-start.mjs [FILES]
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, createWorld, until } from '../e2e/harness/index.mjs';

const FILES = Number(process.argv[2] ?? 50_000);
const WARM_RUNS = 7;
const PATIENCE_MS = 900_000;

const pathOf = (n) => `src/${n % 50}/${Math.floor(n / 1000)}/file-${n}.txt`;
const content = () => randomBytes(512).toString('hex');

/** Each pull request changes 20 files that the mirror has not seen. */
async function timeOne({ repo, agent, ship }, round) {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [pathOf(round * 20 + n), content()]));
  const pr = repo.openPr({ files, ci: ['hold'] });
  const session = await ship.start(pr);
  await session.diagnosed('waiting');
  pr.runs[0].finish({ fail: `AssertionError: case ${round} failed` });
  const red = Date.now();
  const run = await until('the agent starts', () => agent.runs[round], PATIENCE_MS);
  await session.abort();
  const scratch = join(ship.dir, 'cache/repos/acme@widgets/agent-0/scratch');
  await until('the work tree is free again', () => !existsSync(scratch), PATIENCE_MS);
  return run.at - red;
}

const db = await createDatabase({ poll_interval: '25s' });
const files = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [pathOf(n), content()]));
const world = await createWorld(db, { files });
try {
  world.agent.on('fix', { hold: true });
  await world.ship.serve({ webhooks: true });
  const cold = await timeOne(world, 0);
  const warm = [];
  for (let round = 1; round <= WARM_RUNS; round++) warm.push(await timeOne(world, round));
  warm.sort((a, b) => a - b);
  const median = warm[Math.floor(WARM_RUNS / 2)];
  console.log(JSON.stringify({ files: FILES, cold_ms: cold, warm_median_ms: median, warm_worst_ms: warm.at(-1) }));
} finally {
  await world.close();
  await db.drop();
}
