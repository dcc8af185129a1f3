import assert from 'node:assert/strict';
import { READY, scenario } from './harness/index.mjs';
import { ADDS_A_LINE, PIPELINE, posted, rejects, startMission } from './harness/mission.mjs';

const PROJECT = {
  files: { 'ship.yml': 'autoMerge: true\n' },
};
const MERGE = 'pulls/merge';

async function startSession({ repo, ship }) {
  const pr = repo.openPr();
  await ship.serve();
  return { pr, session: await ship.start(pr) };
}

scenario('a mission merges the commit that passed, once the required approval is in', async (world) => {
  const { github, repo, agent } = world;
  repo.protect({ approvals: 1, checks: ['test'] });
  const { mission } = await startMission(world, { options: { autoMerge: true } });
  await mission.diagnosed('waiting-for-review');
  assert.equal(github.count(MERGE), 0);
  repo.pulls[0].review('APPROVED');
  await mission.reaches('auto_merged');
  assert.deepEqual(agent.tasks, PIPELINE);
  assert.deepEqual(
    github.writes.filter(({ operation }) => operation === MERGE).map(({ body }) => body.sha),
    [agent.runs[3].args.head],
  );
  assert.equal(repo.read('main', 'greeting.txt'), 'Hello\n');
});

scenario("a mission can turn the project's auto-merge off", PROJECT, async (world) => {
  const { mission } = await startMission(world, { options: { autoMerge: false } });
  await mission.reaches(READY);
  assert.equal(world.github.count(MERGE), 0);
});

scenario(
  'a plain session passes review and QA first, and shows both on the pull request',
  PROJECT,
  async (world) => {
    world.agent.on('review', rejects('It has no greeting.'), {});
    world.agent.on('build', ADDS_A_LINE);
    const { pr, session } = await startSession(world);
    await session.reaches('auto_merged');
    assert.deepEqual(world.agent.tasks, ['review', 'build', 'review', 'qa']);
    await posted(pr, /### Review: changes requested/);
    await posted(pr, /### QA: passed/);
  },
);

scenario(
  "a bot's push just before the merge is not merged until it has passed the gates",
  PROJECT,
  async (world) => {
    const { github, agent } = world;
    const merge = github.pause(MERGE);
    const { pr, session } = await startSession(world);
    await merge.reached;
    const head = pr.push({ 'format.txt': 'Tidied.\n' }, { by: 'formatter[bot]' });
    merge.release();
    await session.reaches('auto_merged');
    assert.deepEqual(
      agent.runs.slice(2).map((run) => [run.task, run.args.head]),
      [
        ['review', head],
        ['qa', head],
      ],
    );
  },
);

scenario('an instruction overtakes a merge that has not been sent', PROJECT, async (world) => {
  const { github, repo, agent } = world;
  agent.on('instruction', ADDS_A_LINE);
  const lastLook = github.pause(({ body }) => /headRefOid mergeQueueEntry/.test(body?.query));
  const { session } = await startSession(world);
  await lastLook.reached;
  await session.instruct('Add a greeting first.');
  lastLook.release();
  await session.reaches('auto_merged');
  assert.equal(repo.read('main', 'greeting.txt'), 'Hello\n');
});

for (const after of [true, false]) {
  scenario(
    `a merge that fails with 502 ${after ? 'after' : 'before'} it is applied happens once`,
    PROJECT,
    async (world) => {
      world.github.fault(MERGE, { status: 502, after });
      const { pr, session } = await startSession(world);
      await session.reaches('auto_merged');
      assert.equal(world.github.count(MERGE), after ? 1 : 2);
      assert.equal(world.repo.head(), pr.mergeCommit);
    },
  );
}

scenario(
  'with a merge queue it joins the queue, and joins again only when told to',
  PROJECT,
  async (world) => {
    const { github, repo, agent, until } = world;
    repo.ruleset({ queue: true });
    agent.on('instruction', {});
    github.fault('enqueuePullRequest', { status: 502, after: true });
    const { pr, session } = await startSession(world);
    await session.diagnosed('waiting', /merge queue/);
    pr.leaveQueue({ merge: false });
    await session.diagnosed('merge-queue-failed');
    assert.equal(github.count('enqueuePullRequest'), 1);

    await session.instruct('See whether the queue failed by our fault.');
    await until('it is queued again', () => pr.queued);
    pr.leaveQueue();
    await session.reaches('auto_merged');
    assert.equal(github.count(MERGE), 0);
  },
);

scenario('it rebases where squashing is off and history must be linear', PROJECT, async (world) => {
  world.repo.settings.squash = false;
  world.repo.ruleset({ linear: true });
  const { pr, session } = await startSession(world);
  await session.reaches('auto_merged');
  assert.equal(pr.mergeMethod, 'rebase');
});

scenario(
  'a commit that no check has passed is left for a person to merge',
  { files: { ...PROJECT.files, '.github/workflows/ci.yml': null } },
  async (world) => {
    const { session } = await startSession(world);
    await session.reaches(READY);
    await session.says(/no test passed/);
    assert.equal(world.github.count(MERGE), 0);
  },
);

/** A plain session that has passed review and QA, and lacks only an approval. */
async function awaitingApproval(world) {
  for (const branch of ['main', 'release']) world.repo.protect({ branch, approvals: 1 });
  const started = await startSession(world);
  await started.session.diagnosed('waiting-for-review');
  return started;
}

for (const [how, text] of [
  ['turning it off in', 'autoMerge: false\n'],
  ['removing', null],
]) {
  scenario(`${how} ship.yml stops the merge of a session that is under way`, PROJECT, async (world) => {
    const { pr, session } = await awaitingApproval(world);
    world.repo.push('main', { 'ship.yml': text });
    pr.review('APPROVED');
    await session.reaches(READY);
    assert.equal(pr.merged, false);
  });
}

scenario('a pull request that a person makes a draft is theirs to mark ready', PROJECT, async (world) => {
  const { pr, session } = await awaitingApproval(world);
  pr.draft = true;
  pr.review('APPROVED');
  await session.diagnosed('merge-blocked', /made the pull request a draft/);
  pr.markReady();
  await session.reaches('auto_merged');
});

scenario('against a new base, the change is reviewed again', PROJECT, async (world) => {
  const { pr, session } = await awaitingApproval(world);
  const release = world.repo.push('release', { 'version.txt': '1\n' });
  pr.retarget('release');
  pr.review('APPROVED');
  await session.reaches('auto_merged');
  assert.deepEqual(
    world.agent.runs.slice(2).map((run) => [run.task, run.args.base]),
    [
      ['review', release],
      ['qa', release],
    ],
  );
});

scenario('an instruction takes the pull request out of the merge queue', PROJECT, async (world) => {
  const { repo, agent, until } = world;
  repo.ruleset({ queue: true });
  agent.on('instruction', ADDS_A_LINE);
  const { pr, session } = await startSession(world);
  await session.diagnosed('waiting', /merge queue/);
  await session.instruct('Add a greeting first.');
  await agent.launched(3);
  await until('it is queued again', () => pr.queued);
  pr.leaveQueue();
  await session.reaches('auto_merged');
  assert.equal(repo.read('main', 'greeting.txt'), 'Hello\n');
});

scenario('an instruction that a merge overtook is owned up to', PROJECT, async (world) => {
  const { pr, session } = await awaitingApproval(world);
  await session.stop();
  await session.instruct('Add a greeting first.');
  pr.merge();
  await session.resume();
  await session.says(/An instruction was not carried out/);
});

scenario("a mission's refusal of auto-merge outlives it", PROJECT, async (world) => {
  const { mission, ticket } = await startMission(world, { options: { autoMerge: false } });
  await mission.reaches(READY);
  await (await world.ship.mission(ticket)).reaches(READY);
  await (await world.ship.start(world.repo.pulls[0])).reaches(READY);
  assert.equal(world.github.count(MERGE), 0);
});

scenario('its leave to merge does not', async (world) => {
  const scripts = { review: [{ result: { outcome: 'needs_decision' } }, {}] };
  const { mission, ticket } = await startMission(world, { options: { autoMerge: true }, scripts });
  await mission.reaches('human_took_over');
  await (await world.ship.mission(ticket)).reaches(READY);
});

scenario(
  'an instruction for the reviewer goes to the builder once auto-merge is off',
  { files: { 'ship.yml': 'autoMerge: true\nagents: {reviewer: {checkpoint: true}}\n' } },
  async (world) => {
    const { repo, agent, ship, db } = world;
    agent.on('instruction', ADDS_A_LINE);
    const { pr, session } = await startSession(world);
    await session.diagnosed('checkpoint');
    await db.rows("SELECT ship_instruct($1, 'It must greet.'), ship_abort($1)", session.id);
    repo.push('main', { 'ship.yml': null });
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual(agent.tasks, ['review', 'instruction']);
  },
);
