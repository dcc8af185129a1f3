import assert from 'node:assert/strict';
import { READY, scenario } from './harness/index.mjs';
import {
  ADDS_A_LINE,
  PIPELINE,
  checkpoints,
  holdsAfter,
  newInstructions,
  posted,
  rejects,
  startMission,
} from './harness/mission.mjs';

const HELD = {
  hold: true,
};
const asks = (summary) => ({ result: { outcome: 'needs_decision', summary, plan: '' } });

const MID_STAGE = {
  plan: ['plan', 'plan', 'build', 'review', 'qa'],
  build: ['plan', 'build', 'instruction', 'review', 'qa'],
  review: ['plan', 'build', 'review', 'instruction', 'review', 'qa'],
  qa: [...PIPELINE, 'instruction', 'review', 'qa'],
};

for (const [task, tasks] of Object.entries(MID_STAGE)) {
  scenario(`an instruction during the ${task} stage is the next run's work`, async (world) => {
    const { agent } = world;
    const nth = PIPELINE.indexOf(task) + 1;
    const { mission } = await startMission(world, { scripts: { [task]: [{ ...ADDS_A_LINE, ...HELD }, {}] } });
    const run = await agent.launched(nth);
    await mission.instruct('Be polite.');
    run.release();
    await mission.reaches(READY);
    assert.deepEqual(agent.tasks, tasks);
    assert.deepEqual(newInstructions(agent.runs[nth]), ['Be polite.']);
    assert.equal(agent.runs.flatMap(newInstructions).length, 1);
  });
}

scenario('a builder that follows an instruction also gets the findings that came with it', async (world) => {
  const { mission } = await startMission(world, {
    scripts: { review: [{ ...rejects('No full stop.'), ...HELD }, {}] },
  });
  const review = await world.agent.launched(3);
  await mission.instruct('Be polite.');
  review.release();
  assert.match((await world.agent.launched(4)).prompt, /No full stop[^]*Be polite/);
});

scenario(
  'a pause ends the running agent, keeps an instruction, and a resume redoes only that stage',
  async (world) => {
    const { agent, until } = world;
    const scripts = { build: [HELD, ADDS_A_LINE] };
    const { mission, ticket } = await startMission(world, { scripts, serve: { webhooks: true } });
    const build = await agent.launched(2);
    ticket.comment('@ship pause');
    await posted(ticket, /Paused, not ended/);
    await until('the builder is killed', () => build.killed);
    assert.equal(await mission.instruct('Be polite.'), 'paused');
    ticket.comment('@ship resume');
    await mission.reaches(READY);
    assert.deepEqual(agent.tasks, ['plan', 'build', 'build', 'review', 'qa']);
    assert.deepEqual(newInstructions(agent.runs[2]), ['Be polite.']);
  },
);

scenario('stop leaves the branch and pull request, and a fresh mission takes them up', async (world) => {
  const { repo, agent, ship, until } = world;
  const { mission, ticket } = await startMission(world, {
    scripts: { review: [HELD, {}] },
    serve: { webhooks: true },
  });
  const review = await agent.launched(3);
  const [pr] = repo.pulls;
  const { head } = pr;
  ticket.comment('@ship stop');
  await mission.reaches('aborted_by_user', 'stopped-by-user');
  await mission.says(/Aborted by alice/);
  await until('the reviewer is killed', () => review.killed);

  const again = await ship.mission(ticket);
  assert.notEqual(again.id, mission.id);
  await again.reaches(READY);
  assert.deepEqual(agent.tasks, ['plan', 'build', 'review', 'review', 'qa']);
  assert.match(agent.runs[4].prompt, /Write the greeting in greeting.txt/);
  assert.deepEqual([repo.pulls.length, pr.state, pr.head], [1, 'open', head]);
});

scenario('a mission stopped before its pull request starts afresh', async (world) => {
  const { mission, ticket } = await startMission(world, { options: checkpoints('planner') });
  await holdsAfter(mission, 'planner');
  await mission.abort();
  await holdsAfter(await world.ship.mission(ticket, checkpoints('planner')), 'planner');
  assert.deepEqual(world.agent.tasks, ['plan', 'plan']);
});

scenario(
  'a restart does only what has changed since: nothing, a push, the ticket, a closed pull request',
  async (world) => {
    const { repo, agent, ship } = world;
    const { mission, ticket } = await startMission(world);
    async function restart() {
      const before = agent.runs.length;
      await (await ship.mission(ticket)).reaches(READY);
      return agent.tasks.slice(before);
    }
    await mission.reaches(READY);
    assert.deepEqual(await restart(), []);

    repo.pulls[0].push({ 'extra.txt': 'By hand.\n' });
    assert.deepEqual(await restart(), ['review', 'qa']);

    ticket.body = 'Greet people twice.';
    assert.deepEqual(await restart(), PIPELINE);
    assert.equal(repo.pulls.length, 1);

    repo.pulls[0].close();
    assert.deepEqual(await restart(), PIPELINE);
    assert.notEqual(repo.pulls[1].branch, repo.pulls[0].branch);
    assert.equal(repo.read(repo.pulls[1].head, 'extra.txt'), null);
  },
);

scenario('an instruction after the end starts a mission that acts on it', async (world) => {
  const { agent, ship } = world;
  const { mission, ticket } = await startMission(world, { serve: { webhooks: true } });
  await mission.reaches(READY);
  ticket.comment('@ship add a second line');
  assert.deepEqual(newInstructions(await agent.launched(5)), ['add a second line']);
  await (await ship.session(ticket)).reaches(READY);
  assert.deepEqual(agent.tasks.slice(4), ['instruction', 'review', 'qa']);
});

scenario('answers to questions add up across missions, and the plan outlives a question', async (world) => {
  const { agent, ship } = world;
  const scripts = {
    plan: [asks('Which language?'), {}],
    build: [asks('Formal or not?'), ADDS_A_LINE],
  };
  const { mission, ticket } = await startMission(world, { scripts, serve: { webhooks: true } });
  await mission.reaches('human_took_over', 'design-discussion-needed');
  await mission.says(/Which language\?/);

  ticket.comment('@ship French, please');
  assert.match((await agent.launched(2)).prompt, /Which language\?[^]*French, please/);
  await (await ship.session(ticket)).reaches('human_took_over', 'design-discussion-needed');

  ticket.comment('@ship the formal one');
  const build = await agent.launched(4);
  assert.equal(build.task, 'build');
  assert.match(build.prompt, /Formal or not\?[^]*French, please[^]*the formal one/);
});

scenario('closing the ticket ends a mission that is waiting on its pull request', async (world) => {
  world.repo.protect({ approvals: 1 });
  const { mission, ticket } = await startMission(world);
  await mission.diagnosed('waiting-for-review');
  ticket.close();
  await mission.reaches('pr_closed');
});

scenario(
  'an override merges per role and per field, for this mission alone',
  {
    files: {
      'ship.yml': 'agents:\n  planner: {checkpoint: true}\n  reviewer: {model: big, prompt: Be strict.}\n',
    },
  },
  async (world) => {
    const { repo, agent, ship, db } = world;
    const { mission } = await startMission(world);
    await holdsAfter(mission, 'planner');
    const override = (agents) => db.value('SELECT ship_override($1, $2)', mission.id, agents);
    await override({ reviewer: { checkpoint: true } });
    const agents = await override({ reviewer: { model: 'small' } });
    assert.deepEqual(agents.planner, { checkpoint: true });
    assert.deepEqual(agents.reviewer, { checkpoint: true, model: 'small', prompt: 'Be strict.' });
    await mission.resume();
    await holdsAfter(mission, 'reviewer');
    assert.equal(agent.runs[2].args.model, 'small');

    const other = await ship.mission(repo.openIssue());
    await holdsAfter(other, 'planner');
    assert.equal((await db.value("SELECT ship_override($1, '{}')", other.id)).reviewer.model, 'big');
  },
);

scenario('a mission that goes on after a question keeps its options, under any new ones', async (world) => {
  const { agent, ship } = world;
  const options = { ...checkpoints('planner'), limits: { maxSpendUsd: 3 } };
  const scripts = { plan: [asks('Which language?'), {}] };
  const { mission, ticket } = await startMission(world, { options, scripts });
  await mission.reaches('human_took_over', 'design-discussion-needed');

  const again = await ship.mission(ticket, {
    agents: { planner: { model: 'big' } },
    limits: { maxIterations: 9 },
  });
  await again.says(/keeps the last session's options/);
  await holdsAfter(again, 'planner');
  assert.deepEqual([agent.runs[1].args.model, agent.runs[1].args.budget_usd], ['big', 3]);

  await again.abort();
  await (await ship.mission(ticket)).reaches(READY);
});

scenario('conflicts do not swallow an instruction', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: { 'README.md': 'Ours\n' } });
  repo.push('main', { 'README.md': 'Theirs\n' });
  agent.on('instruction', { files: { 'README.md': 'Both\n', 'greeting.txt': 'Hello\n' } });
  const session = await ship.start(pr);
  await session.instruct('Add a greeting.');
  await ship.serve();
  await session.reaches(READY);
  assert.deepEqual(agent.tasks, ['instruction']);
  assert.match(agent.runs[0].prompt, /Files that conflict/);
  assert.deepEqual(newInstructions(agent.runs[0]), ['Add a greeting.']);
});
