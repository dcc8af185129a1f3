import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';
import {
  PIPELINE,
  checkpoints,
  holdsAfter,
  newInstructions,
  posted,
  rejects,
  startMission,
} from './harness/mission.mjs';

scenario(
  'each checkpoint holds once and is named, and a doubled resume skips none and redoes nothing',
  async (world) => {
    const { mission } = await startMission(world, { options: checkpoints('planner', 'builder', 'reviewer') });
    const parked = {
      planner: 'build the change',
      builder: 'review the change',
      reviewer: 'check the acceptance list',
    };
    for (const [index, [role, next]] of Object.entries(parked).entries()) {
      await holdsAfter(mission, role);
      await mission.diagnosed('checkpoint', new RegExp(role));
      await mission.says(new RegExp(`Holding after the ${role}[^]*once resumed, .*${next}`));
      assert.deepEqual(world.agent.tasks, PIPELINE.slice(0, index + 1));
      await world.db.rows('SELECT ship_resume($1), ship_resume($1)', mission.id);
    }
    await mission.reaches(READY);
    assert.deepEqual(world.agent.tasks, PIPELINE);
  },
);

scenario('a second resume comment that arrives late does not release the next hold', async (world) => {
  const { github, until } = world;
  const options = checkpoints('planner', 'builder');
  const { mission, ticket } = await startMission(world, { options, serve: { webhooks: true } });
  await holdsAfter(mission, 'planner');
  let slow;
  world.agent.on('build', async () => {
    slow = github.pause('repos/get-collaborator-permission-level');
    ticket.comment('@ship resume');
    const sent = Date.now();
    await slow.reached;
    // GitHub's times are whole seconds, so the stage must outlast one.
    await until('a second passes', () => Date.now() > sent + 1100);
    return { files: { 'greeting.txt': 'Hello\n' } };
  });
  ticket.comment('@ship resume');
  await until('the builder is holding', async () => (await mission.row()).hold_role === 'builder');
  slow.release();
  await posted(ticket, /Still holding/);
  await holdsAfter(mission, 'builder');
});

scenario("the builder's hold comes after CI, and only on the way forward", async (world) => {
  const { repo, agent, until } = world;
  const outcomes = ['real', 'hold'];
  repo.ci.script(({ event }) => (event === 'pull_request' ? outcomes.shift() : undefined));
  const scripts = { build: { files: BROKEN }, fix: { files: FIXED } };
  const { mission } = await startMission(world, { options: checkpoints('builder'), scripts });
  const run = await until('the fix is being tested', () => repo.pulls[0]?.runs[1]);
  await mission.diagnosed('waiting', /Waiting for checks: /);
  run.finish('pass');
  await holdsAfter(mission, 'builder');
  assert.deepEqual(agent.tasks, ['plan', 'build', 'fix']);
});

scenario('qa.checkpoint is dropped, with a warning on the mission', async (world) => {
  const { mission } = await startMission(world, { options: checkpoints('qa') });
  await mission.reaches(READY);
  await mission.says(/Warnings[^]*qa\.checkpoint/);
});

scenario('an instruction at a hold runs the held stage again, and it holds again', async (world) => {
  const { agent } = world;
  const { mission } = await startMission(world, { options: checkpoints('planner', 'builder', 'reviewer') });
  for (const role of ['planner', 'builder', 'reviewer']) {
    await holdsAfter(mission, role);
    const before = agent.runs.length;
    assert.equal(await mission.instruct(`Think again, ${role}.`), 'active');
    await holdsAfter(mission, role);
    assert.deepEqual(
      agent.runs.slice(before).map((run) => [run.role, ...newInstructions(run)]),
      [[role, `Think again, ${role}.`]],
    );
    await mission.resume();
  }
  await mission.reaches(READY);
  assert.match(agent.runs.at(-1).prompt, /still stands\n\nThink again, planner/);
});

for (const role of ['planner', 'reviewer']) {
  scenario(`further instructions follow the first to the ${role}, until it has answered`, async (world) => {
    const { agent, db } = world;
    const scripts = { [role]: [{}, { hold: true }, {}] };
    const { mission } = await startMission(world, { options: checkpoints(role), scripts });
    await holdsAfter(mission, role);
    const before = agent.runs.length;
    await db.rows("SELECT ship_instruct($1, 'One.'), ship_instruct($1, 'Two.')", mission.id);
    const again = await agent.launched(before + 1);
    await mission.instruct('Three.');
    again.release();
    await holdsAfter(mission, role);
    assert.deepEqual(
      agent.runs.slice(before).map((run) => [run.role, ...newInstructions(run)]),
      [
        [role, 'One.', 'Two.'],
        [role, 'Three.'],
      ],
    );
  });
}

scenario('a reviewer that is sent back may ask for changes, which go to the builder', async (world) => {
  const scripts = { review: [{}, rejects('It is too curt.'), {}] };
  const { mission } = await startMission(world, { options: checkpoints('reviewer'), scripts });
  await holdsAfter(mission, 'reviewer');
  await mission.instruct('Look at the tone.');
  await holdsAfter(mission, 'reviewer');
  assert.deepEqual(world.agent.tasks, ['plan', 'build', 'review', 'review', 'build', 'review']);
});

scenario(
  'after a push during a hold, the gates run on the new head before the parked dispatch',
  async (world) => {
    const { repo, agent } = world;
    const { mission } = await startMission(world, { options: checkpoints('reviewer') });
    await holdsAfter(mission, 'reviewer');
    const head = repo.pulls[0].push({ 'extra.txt': 'By hand.\n' });
    await mission.resume();
    await mission.reaches(READY);
    assert.deepEqual(
      agent.runs.slice(3).map((run) => [run.task, run.args.head]),
      [
        ['review', head],
        ['qa', head],
      ],
    );
  },
);

scenario(
  'a push that breaks CI during a hold goes to the builder, whose guards still count',
  async (world) => {
    const scripts = { fix: { result: { outcome: 'needs_decision', summary: 'Is 41 meant?' } } };
    const { mission } = await startMission(world, { options: checkpoints('reviewer'), scripts });
    await holdsAfter(mission, 'reviewer');
    world.repo.pulls[0].push(BROKEN);
    await mission.instruct('Review my commit too.');
    await mission.reaches('human_took_over', 'design-discussion-needed');
    assert.deepEqual(world.agent.tasks, ['plan', 'build', 'review', 'fix']);
  },
);

for (const role of ['planner', 'builder']) {
  scenario(`closing the ticket ends a mission that holds after the ${role}`, async (world) => {
    const { mission, ticket } = await startMission(world, {
      options: checkpoints(role),
      serve: { webhooks: true },
    });
    await holdsAfter(mission, role);
    ticket.close();
    assert.equal((await mission.reaches('pr_closed')).detail, 'The ticket was closed.');
    assert.ok(world.repo.pulls.every((pr) => pr.state === 'open'));
  });
}

scenario('the deadline counts through a hold, and a restart holds at the same plan', async (world) => {
  const { agent, db, ship } = world;
  const { mission, ticket } = await startMission(world, { options: checkpoints('planner') });
  await holdsAfter(mission, 'planner');
  await db.rows('UPDATE ship_intents SET deadline_at = now() WHERE id = $1', mission.id);
  await db.rows('SELECT ship_internal.tick()');
  await mission.reaches('deadline_exceeded', 'stopped-by-user');
  await assert.rejects(mission.resume(), { code: '55000' });

  await holdsAfter(await ship.mission(ticket, checkpoints('planner')), 'planner');
  assert.deepEqual(agent.tasks, ['plan']);
});
