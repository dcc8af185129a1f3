// make chaos [FAULTS=1000] [SEED=1]. docs/guarantees.md describes it.
import { chaos } from './chaos.mjs';

const LONGEST_TAKEOVER_MS = { killed: 5000, frozen: 2000 };
const SINCE = { killed: 'the kill', frozen: "the lease's end" };

const count = Number(process.env.FAULTS || 1000);
const seed = process.env.SEED || '1';
if (!Number.isInteger(count) || count < 1) throw new Error('FAULTS must be a whole number above 0');

function show(title, counts) {
  const rows = Object.entries(counts).sort();
  console.log(`${rows.reduce((sum, [, times]) => sum + times, 0)} ${title}`);
  for (const [name, times] of rows) console.log(`${String(times).padStart(8)} ${name}`);
}

const result = await chaos({ seed, count });
show('faults', result.faults);
show('writes struck by a fault', result.struck);
show('sessions', result.stories);
console.log(`${result.writes} writes, ${result.agentRuns} agent runs, ${result.killedWithAgents} kills with an agent running`);
for (const [way, times] of Object.entries(result.takeovers).filter(([, { length }]) => length)) {
  times.sort((a, b) => a - b);
  const [median, longest] = [times[times.length >> 1], times.at(-1)];
  console.log(`${times.length} takeovers from a ${way} runner: median ${median} ms, longest ${longest} ms after ${SINCE[way]}`);
  if (longest > LONGEST_TAKEOVER_MS[way]) result.problems.push(`a takeover from a ${way} runner took ${longest} ms`);
}
console.log(result.problems.length ? `FAILED with SEED=${seed}\n${result.problems.join('\n')}` : 'Every invariant held.');
process.exitCode = result.problems.length ? 1 : 0;
