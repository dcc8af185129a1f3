import assert from 'node:assert/strict';
import { BROKEN, FIXED, scenario } from './harness/index.mjs';
import { ADDS_A_LINE, fails, newInstructions, rejects, startMission } from './harness/mission.mjs';

scenario('maxRetries bounds the returns to the builder, and a restart does not lift it', async (world) => {
  const scripts = { review: [rejects('Too short.'), rejects('Too long.')] };
  const options = { retries: { maxRetries: 1 } };
  const { mission, ticket } = await startMission(world, { options, scripts });
  const { detail } = await mission.reaches('human_took_over', 'iteration-cap');
  assert.match(detail, /retries\.maxRetries/);
  await (await world.ship.mission(ticket, options)).reaches('human_took_over', 'iteration-cap');
  assert.deepEqual(world.agent.tasks, ['plan', 'build', 'review', 'build', 'review']);
});

const OSCILLATIONS = {
  ci: { scripts: { build: { files: BROKEN } }, tasks: ['fix'] },
  review: {
    scripts: {
      review: [rejects('Too short.'), rejects('Line 1 is rude.'), rejects('Line 2 is rude!')],
    },
    tasks: ['review', 'build', 'review', 'build', 'review'],
  },
  qa: {
    scripts: { qa: fails('It is empty.') },
    tasks: ['review', 'qa', 'build', 'review', 'qa'],
  },
};

for (const [gate, { scripts, tasks }] of Object.entries(OSCILLATIONS)) {
  scenario(`${gate}OscillationLimit ends a mission that fails the same way in a row`, async (world) => {
    const options = { retries: { [`${gate}OscillationLimit`]: 2 } };
    const { mission } = await startMission(world, { options, scripts });
    const { detail } = await mission.reaches('human_took_over', 'flake-cap');
    assert.match(detail, /2 times in a row/);
    assert.deepEqual(world.agent.tasks.slice(2), tasks);
  });
}

scenario('a CI failure that returns after a green run is not in a row', async (world) => {
  const scripts = {
    build: { files: BROKEN },
    fix: { files: FIXED },
    review: [rejects('Too short.'), {}],
  };
  await startMission(world, { options: { retries: { ciOscillationLimit: 2 } }, scripts });
  await world.agent.launched(6);
  assert.deepEqual(world.agent.tasks.slice(0, 6), ['plan', 'build', 'fix', 'review', 'build', 'fix']);
});

scenario('an instruction clears the history of a mission that is about to give up', async (world) => {
  const rude = rejects('It is rude.');
  const options = { retries: { maxRetries: 1, reviewOscillationLimit: 2 } };
  const { mission } = await startMission(world, {
    options,
    scripts: { review: [rude, { ...rude, hold: true }, rude, {}] },
  });
  const last = await world.agent.launched(5);
  await mission.instruct('Say please.');
  last.release();
  await world.agent.launched(8);
  assert.deepEqual(world.agent.tasks.slice(5, 8), ['instruction', 'review', 'build']);
});

scenario('a stage that fails three times in a row is handed over', async (world) => {
  const { mission } = await startMission(world, { scripts: { plan: { exit: 1 } } });
  const { detail } = await mission.reaches('human_took_over', 'unrecoverable-error');
  assert.match(detail, /planner's run failed/);
  assert.equal(world.agent.runs.length, 3);
});

scenario(
  'at the spend ceiling it holds before the launch, and each resume or instruction grants one run',
  { settings: { max_spend_usd: 0.6 } },
  async (world) => {
    const { agent, db } = world;
    const { mission } = await startMission(world);
    await mission.diagnosed('spend-ceiling', /\$0\.50 of \$0\.60 is spent, and the reviewer/);
    await mission.says(/Holding at the spend ceiling/);
    assert.deepEqual(
      agent.runs.map((run) => run.args.budget_usd),
      [0.6, 0.35],
    );

    await db.rows('SELECT ship_resume($1), ship_resume($1)', mission.id);
    await mission.reaches('paused');
    assert.deepEqual(agent.tasks.slice(2), ['review']);

    await mission.instruct('Be polite.');
    await mission.diagnosed('spend-ceiling', /\$1\.00 of/);
    assert.deepEqual(agent.tasks.slice(2), ['review', 'instruction']);
    assert.deepEqual(newInstructions(agent.runs[3]), ['Be polite.']);
  },
);

scenario(
  'an agent that reports no dollars is charged for its tokens, or else for the run',
  { settings: { max_spend_usd: 2 } },
  async (world) => {
    const scripts = {
      plan: { cost: null, tokens: 50_000 },
      build: { ...ADDS_A_LINE, cost: null },
    };
    const { mission } = await startMission(world, { scripts });
    await mission.diagnosed('spend-ceiling');
    const charged = (await mission.iterations()).filter((row) => row.cost_estimated);
    assert.deepEqual(
      charged.map((row) => Number(row.cost_usd)),
      [0.5, 1],
    );
    assert.equal(world.agent.runs[1].args.budget_tokens, 150_000);
  },
);

scenario(
  "a repository can tighten the operator's caps, but not lift them",
  {
    settings: { max_spend_usd: 5 },
    files: { 'ship.yml': 'limits: {maxSpendUsd: 500, maxIterations: 1}\n' },
  },
  async (world) => {
    const { mission } = await startMission(world);
    await mission.reaches('human_took_over', 'iteration-cap');
    assert.deepEqual(
      world.agent.runs.map((run) => run.args.budget_usd),
      [5],
    );
  },
);

scenario(
  'a granted run that pays and is then cut short has used its grant',
  { settings: { max_spend_usd: 0.3, retry_delay: '10ms' } },
  async (world) => {
    const { agent, until } = world;
    const { mission } = await startMission(world, { scripts: { build: { exit: 75 } } });
    await mission.diagnosed('spend-ceiling');
    await mission.resume();
    await until(
      'it holds or runs again',
      async () => agent.runs.length > 2 || (await mission.row()).status === 'paused',
    );
    assert.deepEqual(agent.tasks, ['plan', 'build']);
  },
);
