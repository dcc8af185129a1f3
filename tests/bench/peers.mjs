// Usage: make bench [QUICK=1] [WORKERS=2] [T="steps latency idle"] [ONLY="ship pg-boss"]
// Prints a table of medians and ranges, and then a JSON line of ratios to the best peer. Above 1, ship is ahead.
import { cpus } from 'node:os';
import { QUICK, printTable, quantile, rounded } from './common.mjs';
import { peerIdle, shipIdle } from './measure-idle.mjs';
import { peerLatency, shipLatency } from './measure-latency.mjs';
import { peerSteps, shipSteps } from './measure-steps.mjs';

const REPEATS = Number(process.env.REPEATS ?? (QUICK ? 1 : 3));
const CONTENDERS = process.env.ONLY?.split(' ') ?? ['ship', 'graphile-worker', 'pg-boss', 'dbos'];

const COLUMNS = {
  steps: 'steps/s',
  cpu: 'CPU µs a step',
  workers: 'worker processes',
  vacuums: 'autovacuums a run',
  wake50: 'event p50 ms',
  wake: 'event p99 ms',
  timer50: 'timer p50 ms',
  timer: 'timer p99 ms',
  statements: 'idle statements/min',
  megabytes: 'idle MB',
};

const samples = Object.fromEntries(CONTENDERS.map((name) => [name, {}]));

function record(name, figures) {
  console.error(name, Object.entries(figures).map(([key, value]) => `${COLUMNS[key]}: ${rounded(value)}`).join(', '));
  for (const [key, value] of Object.entries(figures)) (samples[name][key] ??= []).push(value);
}

// Contenders take turns, so that a slow spell of the machine falls on all of them.
async function inTurns(measure) {
  for (let round = 0; round < REPEATS; round++) for (const name of CONTENDERS) record(name, await measure(name));
}

const bestWorkers = {};

/** The first round of a full run also tries one process, and the later rounds keep what was faster. */
async function steps(name) {
  const settled = bestWorkers[name] ?? Number(process.env.WORKERS ?? (QUICK ? cpus().length : 0));
  const choices = settled ? [settled] : [1, cpus().length];
  const runs = [];
  for (const workers of choices) {
    runs.push({ workers, ...(await (name === 'ship' ? shipSteps(workers) : peerSteps(name, workers))) });
  }
  const best = runs.reduce((a, b) => (a.steps > b.steps ? a : b));
  bestWorkers[name] = best.workers;
  return best;
}

const TESTS = {
  steps: () => inTurns(steps),

  latency: () =>
    inTurns(async (name) => {
      const { wake, timer } = await (name === 'ship' ? shipLatency() : peerLatency(name));
      return { wake50: wake.p50, wake: wake.p99, timer50: timer.p50, timer: timer.p99 };
    }),

  async idle() {
    const start = Promise.withResolvers();
    let waiting = CONTENDERS.length;
    function allReady() {
      if (--waiting === 0) start.resolve();
      return start.promise;
    }
    await Promise.all(
      CONTENDERS.map(async (name) => record(name, await (name === 'ship' ? shipIdle(allReady) : peerIdle(name, allReady)))),
    );
  },
};

const median = (name, key) => samples[name]?.[key] && quantile(samples[name][key], 0.5);
const shown = (number) => rounded(number).toLocaleString('en');

function medianAndRange(name, key) {
  const values = samples[name][key];
  return values?.length > 1 ? `${shown(median(name, key))} (${shown(Math.min(...values))} to ${shown(Math.max(...values))})` : values?.[0];
}

const peers = (key) => CONTENDERS.filter((name) => name !== 'ship').map((name) => median(name, key));
const ratio = (better, worse) => rounded(better / worse);

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TESTS);
if (!chosen.every((test) => test in TESTS)) throw new Error(`T may name ${Object.keys(TESTS).join(', ')}`);
for (const test of chosen) await TESTS[test]();

console.log(`\n${cpus().length} cores of ${cpus()[0].model}, Node.js ${process.versions.node}\n`);
printTable(['', ...CONTENDERS], Object.entries(COLUMNS).map(([key, title]) => [title, ...CONTENDERS.map((name) => medianAndRange(name, key))]));
console.log(
  JSON.stringify({
    steps_ratio: ratio(median('ship', 'steps'), Math.max(...peers('steps'))),
    wake_ratio: ratio(Math.min(...peers('wake')), median('ship', 'wake')),
    timer_ratio: ratio(Math.min(...peers('timer')), median('ship', 'timer')),
  }),
);
