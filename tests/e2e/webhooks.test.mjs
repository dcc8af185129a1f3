// Webhooks and the shared budget. Polls are an hour apart, so only an event can move a session.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { BROKEN, FIXED, READY, scenario, until } from './harness/index.mjs';

const settings = { poll_interval: '1h' };

const probes = (github) => github.requests.filter(({ body }) => /pullRequest\(/.test(body?.query ?? '')).length;

const resting = (db, count = 1) =>
  until('the sessions rest', async () => count === (await db.value(
    `SELECT count(*)::int FROM ship_continuations WHERE lease IS NULL AND wake_at > now() + interval '20 seconds'`)));

async function waitingSession({ repo, ship, db }, options = {}) {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve({ webhooks: true, ...options });
  const session = await ship.start(pr);
  await resting(db);
  return { pr, session };
}

scenario('every published example payload is taken without an error', async ({ github, ship }) => {
  await ship.serve({ webhooks: true });
  const definitions = createRequire(import.meta.url)('@octokit/webhooks-examples');
  for (const { name, examples } of definitions) {
    for (const example of examples) await github.webhooks.send(name, example);
  }
  const { deliveries } = github.webhooks;
  assert.ok(deliveries.length > 300);
  const failed = deliveries.filter(({ statuses: [status] }) => status < 200 || status > 299);
  assert.deepEqual(failed.map(({ event, statuses }) => `${event} ${statuses}`), []);
});

scenario('repeated and reordered webhooks alone take a red PR to ready', { settings }, async ({ github, repo, agent, ship }) => {
  let count = 0;
  github.webhooks.plan = () => [(count++ * 37) % 150, 200];
  agent.on('fix', { files: FIXED });
  await ship.serve({ webhooks: true, app: true });
  await (await ship.start(repo.openPr({ files: BROKEN }))).reaches(READY);
  assert.equal(agent.runs.length, 1);
});

scenario('a burst of 200 check events costs a handful of probes', { settings: { ...settings, retry_delay: '2s' } }, async (world) => {
  const { github, repo, db } = world;
  const { pr } = await waitingSession(world);
  const [before, began] = [probes(github), Date.now()];
  for (let i = 0; i < 200; i++) repo.ci.status(pr.head, `job ${i % 20}`, 'pending');
  await github.webhooks.idle();
  await resting(db);
  const cost = probes(github) - before;
  // With the default ship.retry_delay, a few go at once and then one a second.
  const seconds = Math.floor((Date.now() - began) / 1000);
  assert.ok(cost >= 1 && cost <= 5 + seconds, `${cost} probes in ${seconds} s`);
});

scenario('an event during a probe is not lost', { settings }, async (world) => {
  const { github, repo } = world;
  const { pr, session } = await waitingSession(world);
  const probe = github.pause(({ body }) => /pullRequest\(/.test(body?.query ?? ''), { after: true });
  repo.ci.status(pr.head, 'lint', 'success');
  await probe.reached;
  pr.runs[0].finish('pass');
  await github.webhooks.idle();
  probe.release();
  await session.reaches(READY);
});

scenario('a ghost run wakes nothing and counts as a saving', { settings }, async (world) => {
  const { github, repo, db } = world;
  const { pr } = await waitingSession(world);
  const wakeAt = () => db.value('SELECT wake_at::text FROM ship_continuations');
  const before = await wakeAt();
  repo.ci.add(pr.head, 'ghost');
  await until('it is counted', () => db.value(`SELECT true FROM ship_internal.savings WHERE reason = 'ghost'`));
  await github.webhooks.idle();
  assert.equal(await wakeAt(), before);
});

scenario('a push to the base wakes a session that it puts in conflict', { settings }, async ({ repo, agent, ship, db }) => {
  const pr = repo.openPr({ files: { 'notes.txt': 'mine\n' }, ci: ['hold'] });
  agent.on('resolve', { hold: true });
  await ship.serve({ webhooks: true });
  await ship.start(pr);
  await resting(db);
  repo.push('main', { 'notes.txt': 'theirs\n' });
  assert.equal((await agent.launched(1)).task, 'resolve');
});

scenario('a session follows its repository through a rename', { settings }, async (world) => {
  const { pr, session } = await waitingSession(world, { app: true });
  world.repo.rename('gizmos');
  pr.comment('@ship pause');
  await session.says(/^\*\*Paused/);
  pr.comment('@ship resume');
  await session.reaches('active');
  pr.runs[0].finish('pass');
  await session.says(/Ready to merge/);
  assert.equal(await world.db.value('SELECT count(*)::int FROM ship_intents'), 1);
});

scenario('ship leaves the reserve alone, and goes on after the reset', { settings: { rate_reserve: 0.5 } }, async ({ github, repo, ship, db }) => {
  github.limits.set({ core: 30, windowMs: 5000 });
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve();
  const session = await ship.start(pr);
  await until('the embargo begins', async () => {
    pr.comment('Chatter, which each poll must read.');
    return db.value(`SELECT true FROM ship_internal.embargoes WHERE subject = 'github:acme' AND ends_at > now()`);
  });
  await session.diagnosed('github-limit');
  assert.equal(github.limits.refused.primary, 0);
  github.limits.set({ core: 5000 });
  pr.runs[0].finish('pass');
  await session.says(/Ready to merge/);
});
