// Usage: make bench-rounds [PRS=100] [SEED=1] [BUILD=another/checkout]
// What a mix of pull requests costs in CI runs, waits for CI and agent runs, beside the least that it could.
import { setTimeout as sleep } from 'node:timers/promises';
import { READY, createDatabase, createWorld } from '../e2e/harness/index.mjs';
import { printTable } from './common.mjs';
import { agentFor, openStory } from './rounds/project.mjs';
import { floorOf, stories } from './rounds/stories.mjs';

const AT_ONCE = 4;
const LONGEST_STORY_MS = 180_000;
const MEASURES = { runs: 'CI runs', waits: 'Waits for CI', agents: 'Agent runs' };
const STANDING = `SELECT status, detail, EXISTS (SELECT FROM ship_continuations
                    WHERE intent_id = i.id AND lease IS NULL AND action = 'probe' AND wake_at > now()) AS rests
                  FROM ship_intents i WHERE id = $1`;

const agents = new Map();

/** CI is slow: a run ends only once the session has nothing to do but wait for it. */
async function play(world, story, name) {
  const pr = await openStory(world, name, story);
  const attempts = () => pr.runs.reduce((sum, run) => sum + run.attempt, 0);
  const before = attempts();
  let waits = 0;
  agents.set(name, agentFor(story));
  pr.repo.ci.script(() => 'hold');
  const session = await world.ship.start(pr);
  for (const limit = Date.now() + LONGEST_STORY_MS; ; await sleep(150)) {
    const going = pr.runs.filter((run) => run.status !== 'completed');
    const { status, detail, rests } = await world.db.row(STANDING, session.id);
    if (status !== 'active' || Date.now() > limit) {
      const ran = world.agent.runs.filter(({ args }) => args.branch === name).length;
      const unfinished = status !== READY && `${status}: ${detail}`;
      await session.abort();
      pr.close();
      return { story, unfinished, floor: floorOf(story), used: { runs: attempts() - before, waits, agents: ran } };
    }
    if (rests && going.some((run) => run.sha === pr.head)) {
      waits += 1;
      await Promise.all(going.map((run) => run.finish()));
    }
  }
}

const total = (results, side, measure) => results.reduce((sum, result) => sum + result[side][measure], 0);

function report(results) {
  const keys = Object.keys(MEASURES);
  const both = (some, key) => [total(some, 'used', key), total(some, 'floor', key)];
  const excess = ([used, floor]) => `${Math.round((100 * used) / floor - 100)}%`;
  printTable(
    [`${results.length} pull requests`, 'Used', 'Floor', 'Above the floor'],
    keys.map((key) => [MEASURES[key], ...both(results, key), excess(both(results, key))]),
  );
  const checks = [...new Set(results.map(({ story }) => story.check))].sort();
  printTable(
    ['Check', 'Pull requests', ...keys.map((key) => `${MEASURES[key]} / floor`)],
    checks.map((check) => {
      const some = results.filter(({ story }) => story.check === check);
      return [check, some.length, ...keys.map((key) => both(some, key).join(' / '))];
    }),
  );
  for (const { story, unfinished } of results.filter((result) => result.unfinished)) {
    console.log(`Not ready: ${JSON.stringify(story)} is ${unfinished}`);
    process.exitCode = 1;
  }
}

const db = await createDatabase({ poll_interval: '2s' });
const world = await createWorld(db, { github: { validate: false } });
// A hundred pull requests in a few minutes would use up an hour's calls, and then ship waits.
world.github.limits.set({ core: 50_000 });
try {
  const queue = stories(process.env.SEED ?? 1, Number(process.env.PRS ?? 100)).entries();
  const results = [];
  world.agent.on('builder', (run) => agents.get(run.args.branch)(run));
  await world.ship.serve({ webhooks: true });
  const worker = async () => {
    for (const [n, story] of queue) results.push(await play(world, story, `story-${n}`));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  report(results);
} finally {
  await world.close();
  await db.drop();
}
