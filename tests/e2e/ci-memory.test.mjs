// What one run or pull request shows spares the agent on the next.
import assert from 'node:assert/strict';
import { HARMLESS, RERUN, failing, savings, shepherd } from './harness/ci.mjs';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';

const FLAKY = failing('the clock ticks');
const nothingToDo = (outside) => ({
  result: { outcome: 'no_change', summary: 'The clock service is down.', outside_pr: outside },
});

async function learnFlake({ repo, agent, ship }) {
  const pr = repo.openPr({ files: HARMLESS, ci: [FLAKY] });
  agent.on('fix', nothingToDo(false));
  const session = await shepherd(ship, pr);
  await session.diagnosed('no-change-needed');
  pr.runs[0].rerun('pass');
  await session.reaches(READY);
}

scenario('a known flake gets a re-run instead of an agent', async (world) => {
  const { db, github, repo, agent, ship } = world;
  await learnFlake(world);
  assert.equal(await db.value('SELECT count(*)::int FROM ship_flakes'), 1);
  await (await ship.start(repo.openPr({ files: HARMLESS, ci: [FLAKY] }))).reaches(READY);
  assert.deepEqual([agent.runs.length, github.count(RERUN), (await savings(db)).flake], [1, 1, 1]);
});

scenario('its re-runs are bounded, and then an agent looks', async (world) => {
  const { github, repo, agent, ship } = world;
  await learnFlake(world);
  await ship.start(repo.openPr({ files: HARMLESS, ci: [FLAKY, FLAKY, FLAKY] }));
  await agent.launched(2);
  assert.equal(github.count(RERUN), 2);
});

scenario('knowledge of a flake expires', { settings: { flake_memory: 0 } }, async (world) => {
  const { github, repo, agent, ship } = world;
  await learnFlake(world);
  await ship.start(repo.openPr({ files: HARMLESS, ci: [FLAKY] }));
  await agent.launched(2);
  assert.equal(github.count(RERUN), 0);
});

scenario('a failure that an agent found nothing in launches no other', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: [FLAKY] });
  agent.on('fix', nothingToDo(false));
  const session = await shepherd(ship, pr);
  await session.diagnosed('no-change-needed');
  repo.ci.add(pr.head, FLAKY);
  await session.probed(3);
  assert.equal(agent.runs.length, 1);
  repo.ci.add(pr.head, failing('the sum is right'));
  assert.match((await agent.launched(2)).prompt, /the sum is right/);
});

scenario('until that memory expires', { settings: { no_change_memory: '1s' } }, async (world) => {
  const { repo, agent, ship } = world;
  agent.on('fix', nothingToDo(false));
  await shepherd(ship, repo.openPr({ files: HARMLESS, ci: [FLAKY] }));
  await agent.launched(2);
});

scenario('or a person instructs', async ({ repo, agent, ship }) => {
  agent.on('fix', nothingToDo(false));
  const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await session.diagnosed('no-change-needed');
  agent.on('instruction', { files: FIXED });
  await session.instruct('Look at answer.txt.');
  await session.reaches(READY);
});

for (const [name, outcome, outside, runs] of [
  ['a specific failure with an outside cause silences another PR', FLAKY, true, 1],
  ['one whose cause may lie in the PR does not', FLAKY, false, 2],
  ['nor does a bare exit code', { fail: '' }, true, 2],
]) {
  scenario(name, async ({ repo, agent, ship }) => {
    repo.ci.script(({ event }) => (event === 'pull_request' ? outcome : undefined));
    agent.on('fix', nothingToDo(outside));
    await (await shepherd(ship, repo.openPr({ files: HARMLESS }))).diagnosed('no-change-needed');
    await (await ship.start(repo.openPr({ files: HARMLESS }))).diagnosed('no-change-needed');
    assert.equal(agent.runs.length, runs);
  });
}

scenario('when several PRs show one new failure, one agent looks first', async (world) => {
  const { db, repo, agent, ship, until } = world;
  repo.ci.script(({ event }) => (event === 'pull_request' ? FLAKY : undefined));
  agent.on('fix', { ...nothingToDo(true), hold: true });
  const sessions = await Promise.all([1, 2, 3, 4].map(() => ship.start(repo.openPr({ files: HARMLESS }))));
  await Promise.all([ship.serve(), ship.serve()]);
  const waiting = "SELECT count(*) = 3 FROM ship_continuations WHERE 'peer' = ANY (wait_for)";
  await until('three sessions wait for the first', () => db.value(waiting));
  (await agent.launched(1)).release();
  for (const session of sessions) await session.diagnosed('no-change-needed');
  assert.equal(agent.runs.length, 1);
});

scenario('an optional check that is red on the base too is left out, by name', async (world) => {
  const { repo, agent, ship } = world;
  repo.protect({ checks: ['test'] });
  repo.ci.script(() => ({ jobs: { test: 'pass', audit: failing('no dependency is vulnerable') } }));
  repo.push('main', { 'README.md': 'Newer.\n' });
  const session = await shepherd(ship, repo.openPr({ files: HARMLESS }));
  await session.reaches(READY);
  await session.says(/optional check audit, which fails the same way on main/);
  assert.equal(agent.runs.length, 0);
});

scenario('a different failure on the base excuses nothing', async ({ repo, agent, ship }) => {
  repo.ci.script(({ event }) => (event === 'push' ? failing('the docs build') : undefined));
  repo.push('main', { 'README.md': 'Newer.\n' });
  agent.on('fix', { files: FIXED });
  await (await shepherd(ship, repo.openPr({ files: BROKEN }))).reaches(READY);
  assert.equal(agent.runs.length, 1);
});

scenario('no agent starts while the same check is still running on the base', async (world) => {
  const { repo, agent, ship } = world;
  repo.protect({ checks: ['test'] });
  repo.ci.script(({ event }) => (event === 'push' ? 'hold' : undefined));
  repo.push('main', { 'answer.txt': '41\n' });
  const onBase = repo.ci.runs.at(-1);
  const session = await shepherd(ship, repo.openPr({ files: HARMLESS }));
  await session.diagnosed('waiting', /whether test fails on main too/);
  onBase.finish('real');
  await session.diagnosed('base-broken');
  assert.equal(agent.runs.length, 0);
});

scenario("a model's quota is no attempt, and every session resumes by itself", async (world) => {
  const { db, repo, agent, ship } = world;
  agent.on('fix', { exit: 75, cost: 0 }, { files: FIXED });
  const first = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await first.diagnosed('agent-quota');
  const second = await ship.start(repo.openPr({ files: BROKEN, ci: [FLAKY] }));
  await second.diagnosed('agent-quota');
  assert.equal(agent.runs.length, 1);
  for (const session of [first, second]) assert.equal((await session.reaches(READY)).rounds, 1);
  assert.equal(await db.value('SELECT max(attempts) FROM ship_fix_attempts'), 1);
});

scenario('a refused login is no attempt, and shows in ship_stuck', async ({ db, repo, agent, ship }) => {
  agent.on('fix', { exit: 77, cost: 0 });
  const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await session.diagnosed('agent-login');
  assert.equal(await db.value('SELECT diagnosis FROM ship_stuck'), 'agent-login');
  const { rounds, spent_usd: spent } = await session.row();
  assert.deepEqual([rounds, Number(spent)], [0, 0]);
});
