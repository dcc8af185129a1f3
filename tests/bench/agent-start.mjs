// Times a check turning red to the agent's first command, on a large repository.
// Usage: make bench-agent-start [T=FILES]
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, createWorld, until } from '../e2e/harness/index.mjs';

const FILES = Number(process.argv[2] ?? 50_000);
const WARM_RUNS = 5;
const PATIENCE_MS = 900_000;

const pathOf = (n) => `src/${n % 50}/${Math.floor(n / 1000)}/file-${n}.txt`;
const content = () => randomBytes(512).toString('hex');

/** Of a process and the children that it has waited for. Unlike wall time, other load barely moves it. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * 10, 0);
}

/** Each pull request changes 20 files that the mirror has not seen. */
async function timeOne({ repo, agent, ship }, round) {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [pathOf(round * 20 + n), content()]));
  const pr = repo.openPr({ files, ci: ['hold'] });
  const session = await ship.start(pr);
  await session.diagnosed('waiting');
  pr.runs[0].finish({ fail: `AssertionError: case ${round} failed` });
  const { pid } = ship.processes[0];
  const [red, cpuAtRed] = [Date.now(), cpuMs(pid)];
  const run = await until('the agent starts', () => agent.runs[round], PATIENCE_MS);
  const timing = { ms: run.at - red, runner_cpu_ms: cpuMs(pid) - cpuAtRed };
  console.error(round ? 'warm' : 'cold', timing);
  await session.abort();
  const scratch = join(ship.dir, 'cache/repos/acme@widgets/agent-0/scratch');
  await until('the work tree is free again', () => !existsSync(scratch), PATIENCE_MS);
  return timing;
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
  warm.sort((a, b) => a.ms - b.ms);
  const median = warm[Math.floor(WARM_RUNS / 2)];
  console.log(JSON.stringify({ files: FILES, cold, warm_median: median, warm_worst: warm.at(-1) }));
} finally {
  await world.close();
  await db.drop();
}
