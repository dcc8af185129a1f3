// Usage: make bench-sessions
// Whole sessions a second: red to ready through the real runner, git, the sandbox and the stand-in GitHub.
import { BROKEN, FIXED, READY, createDatabase, createWorld, until } from '../e2e/harness/index.mjs';

const REPOS = 8;
const EACH = process.env.QUICK ? 3 : 8;

async function measure(runners) {
  const db = await createDatabase();
  const world = await createWorld(db, { github: { validate: false } });
  try {
    const repos = Array.from({ length: REPOS }, (_, n) => world.github.createRepo(`acme/r${n}`));
    // Each failure is its own, so that no session waits for another's agent.
    const prs = repos.flatMap((repo) =>
      Array.from({ length: EACH }, (_, n) =>
        repo.openPr({ files: BROKEN, ci: [{ fail: `AssertionError: ${'abcdefgh'[n]} is wrong` }, 'pass'] }),
      ),
    );
    world.agent.on('fix', { files: FIXED });
    await Promise.all(repos.map((repo) => repo.ci.idle()));
    for (let n = 0; n < runners; n++) {
      await world.ship.serve({ webhooks: true, env: { SHIP_CACHE_DIR: `${world.dir}/cache-${n}` } });
    }
    const began = performance.now();
    await db.rows('SELECT ship_start(ref) FROM unnest($1::text[]) ref', prs.map(({ ref }) => ref));
    await until('all are ready', () => db.value('SELECT bool_and(status = $1) FROM ship_intents', READY), 600_000);
    const perSecond = Number(((prs.length * 1000) / (performance.now() - began)).toFixed(1));
    return { runners, sessions: prs.length, agent_runs: world.agent.runs.length, per_second: perSecond };
  } finally {
    await world.close();
    await db.drop();
  }
}

for (const runners of [1, 4]) console.log(JSON.stringify(await measure(runners)));
