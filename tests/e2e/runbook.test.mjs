// Cures from docs/runbook.md that no other scenario carries through to the end.
import assert from 'node:assert/strict';
import { HARMLESS, shepherd } from './harness/ci.mjs';
import { BROKEN, FIXED, READY, STARTER, scenario } from './harness/index.mjs';
import { PIPELINE, startMission } from './harness/mission.mjs';

const WORKFLOW = '.github/workflows/ci.yml';
const SOON = { settings: { stall_after: '100ms' } };
const ASKS = { result: { outcome: 'needs_decision', summary: 'Is that meant?' } };

for (const [outcome, code] of [
  ['billing', 'ci-billing'],
  ['timed_out', 'ci-timed-out'],
  [{ fail: 'Error: Resource not accessible by integration' }, 'ci-config'],
]) {
  scenario(`${code}: a re-run that passes`, async ({ repo, ship }) => {
    const pr = repo.openPr({ files: HARMLESS, ci: [outcome, outcome] });
    const session = await shepherd(ship, pr);
    await session.diagnosed(code);
    pr.runs[0].rerun('pass');
    await session.reaches(READY);
  });
}

for (const [outcome, code] of [
  ['bad_workflow', 'bad-workflow'],
  ['none', 'checks-missing'],
]) {
  scenario(`${code}: mend the workflow on the base, and update the branch`, SOON, async ({ repo, ship }) => {
    const pr = repo.openPr({ files: HARMLESS, ci: [outcome] });
    const session = await shepherd(ship, pr);
    assert.match((await session.diagnosed(code)).next_step, /update the branch/);
    repo.push('main', { [WORKFLOW]: `# Mended.\n${STARTER[WORKFLOW]}` });
    pr.updateBranch();
    await session.reaches(READY);
  });
}

scenario('checks-stalled: cancel and re-run', SOON, async ({ repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: ['hold'] });
  const session = await shepherd(ship, pr);
  await session.diagnosed('checks-stalled', /test/);
  await pr.runs[0].finish('cancelled');
  pr.runs[0].rerun('pass');
  await session.reaches(READY);
});

scenario(
  'feedback-capped: resolve the thread',
  { settings: { review_bots: 'critic' } },
  async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: HARMLESS });
    const nag = () => pr.thread('One more thing.', { by: 'critic[bot]' });
    nag();
    agent.on('feedback', () => (nag(), {}));
    const session = await shepherd(ship, pr, { webhooks: true });
    await session.diagnosed('feedback-capped');
    pr.threads.at(-1).resolve();
    await session.reaches(READY);
  },
);

scenario('rule-blocks-push: lift the rule', SOON, async ({ repo, agent, ship }) => {
  repo.ruleset({ signatures: true });
  agent.on('fix', { files: FIXED });
  const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await session.diagnosed('rule-blocks-push');
  repo.rulesets.pop();
  await session.reaches(READY);
});

scenario(
  'agent-unavailable: override a harness that ship.yml misnames',
  { files: { 'ship.yml': 'agents: {builder: {harness: codx}}\n' } },
  async ({ db, repo, agent, ship }) => {
    agent.on('fix', { files: FIXED });
    const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
    await session.diagnosed('agent-unavailable', /codx/);
    await db.rows('SELECT ship_override($1, $2)', session.id, { builder: { harness: 'command' } });
    await session.reaches(READY);
  },
);

scenario(
  'suspended: reset it, and restart the runners',
  { settings: { suspended: 'on' } },
  async ({ db, repo, ship }) => {
    const runner = await ship.serve();
    const session = await ship.start(repo.openPr({ files: HARMLESS }));
    const { next_step: cure } = await session.diagnosed('suspended');
    assert.match(cure, /restart/);
    await db.rows(/ALTER.*?;/.exec(cure)[0]);
    await runner.stop();
    await ship.serve();
    await session.reaches(READY);
  },
);

scenario("a mission that was handed over: ship_start on ship_stuck's ref", async (world) => {
  const { db, repo, agent, ship } = world;
  const { ticket, mission } = await startMission(world, { scripts: { review: [ASKS, {}] } });
  await mission.reaches('human_took_over', 'design-discussion-needed');
  await db.rows("SELECT ship_instruct(ship_start(ref), 'Yes, and greet twice.') FROM ship_stuck");
  await (await ship.session(ticket)).reaches(READY);
  assert.deepEqual([agent.tasks.slice(3), repo.pulls.length], [['instruction', 'review', 'qa'], 1]);
});

scenario(
  "a mission that never began: ship_why's command",
  { files: { 'ship.yml': 'version: 2\n' } },
  async (world) => {
    const { mission } = await startMission(world);
    const { next_step: cure } = await mission.diagnosed('unrecoverable-error', /ship\.yml/);
    world.repo.push('main', { 'ship.yml': 'version: 1\n' });
    const { code, stderr } = await world.ship.cli(cure.split('Command: ship ')[1].split(' '));
    assert.deepEqual([code, world.agent.tasks], [0, PIPELINE], stderr);
  },
);
