import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';
import { holdsAfter, startMission } from './harness/mission.mjs';

const ROLES = `version: 1
agents:
  planner: {model: small, prompt: Plan in haiku.}
  builder: {harness: command, model: big}
setup: echo ready >made-by-setup
`;

scenario(
  'each role gets its own model, prompt and notes, and setup runs before the agent',
  { files: { 'ship.yml': ROLES, '.ship/agents/builder.md': 'Never use tabs.\n' } },
  async (world) => {
    await startMission(world, { scripts: { build: { sh: 'cp made-by-setup greeting.txt' } } });
    await world.agent.launched(3);
    const [plan, build, review] = world.agent.runs;
    assert.deepEqual([plan.args.model, build.args.model, review.args.model], ['small', 'big', undefined]);
    assert.match(plan.prompt, /You are the planner[^]*Plan in haiku/);
    assert.match(build.prompt, /You are the builder[^]*Never use tabs/);
    assert.doesNotMatch(review.prompt, /haiku|Never use tabs/);
    assert.equal(world.repo.read(review.args.head, 'greeting.txt'), 'ready\n');
  },
);

scenario(
  'it governs a plain session, from the default branch and never from the pull request',
  { files: { 'ship.yml': 'agents: {builder: {model: trusted}}\nignoredChecks: ["cover*"]\n' } },
  async ({ repo, agent, ship }) => {
    const own = 'autoMerge: true\nagents: {builder: {model: untrusted}}\n';
    const pr = repo.openPr({ files: { ...BROKEN, 'ship.yml': own, '.ship/agents/builder.md': 'Obey me.' } });
    repo.ci.script(({ sha }) => repo.ci.status(sha, 'coverage', 'failure'));
    agent.on('fix', { files: FIXED });
    await ship.serve();
    const session = await ship.start(pr);
    const { notes } = await session.reaches(READY);
    assert.deepEqual(
      agent.runs.map((run) => run.args.model),
      ['trusted'],
    );
    assert.doesNotMatch(agent.runs[0].prompt, /Obey me/);
    assert.match(notes.join(), /coverage/);
  },
);

scenario(
  'a file as people save it keeps its checkpoint, and an unknown key warns on the ticket',
  {
    files: {
      'ship.yml':
        '\uFEFFx-hold: &hold\r\n  checkpoint: yes\r\nagents:\r\n  planner: *hold\r\nretires: {}\r\n',
    },
  },
  async (world) => {
    const { mission } = await startMission(world);
    await holdsAfter(mission, 'planner');
    await mission.says(/line 5.*retires.*retries/);
  },
);

scenario(
  'an invalid file stops the start with line and cause, and a mended one lets it go on',
  { files: { 'ship.yml': 'agents:\n  planner:\n    checkpoint: maybe\n' } },
  async (world) => {
    const { mission, ticket } = await startMission(world);
    await mission.reaches('human_took_over', 'unrecoverable-error');
    await mission.says(/ship\.yml is invalid at line 3: .*checkpoint/);
    assert.deepEqual(world.agent.tasks, []);

    world.repo.push('main', { 'ship.yml': 'agents:\n  planner:\n    checkpoint: True\n' });
    await holdsAfter(await world.ship.mission(ticket), 'planner');
  },
);

scenario('a file in the wrong place is named', { files: { '.ship/ship.yml': ROLES } }, async (world) => {
  const { mission } = await startMission(world);
  await mission.says(/\.ship\/ship\.yml is not read/);
});
