// Ready means ready, and the agent cannot cheat its way there.
import assert from 'node:assert/strict';
import { HARMLESS, shepherd } from './harness/ci.mjs';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';

const WORKFLOW = '.github/workflows/ci.yml';
const SOON = { settings: { stall_after: '500ms' } };

for (const how of ['protect', 'ruleset']) {
  scenario(`a required check must report (${how})`, SOON, async ({ repo, ship }) => {
    repo[how]({ checks: ['test', 'licence'] });
    const pr = repo.openPr({ files: HARMLESS });
    pr.forced.mergeStateStatus = 'CLEAN';
    const session = await shepherd(ship, pr);
    await session.diagnosed('checks-missing', /licence/);
    repo.ci.status(pr.head, 'licence', 'success');
    await session.reaches(READY);
  });
}

scenario('a check on a later page counts', async ({ repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  for (let i = 0; i < 220; i++) repo.ci.check(pr.head, `shard ${i}`, 'success');
  repo.ci.check(pr.head, 'the last', null);
  pr.forced.mergeStateStatus = 'CLEAN';
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting', /the last/);
  repo.ci.check(pr.head, 'the last', 'success');
  await session.reaches(READY);
});

scenario(
  'an optional check that ship.yml ignores is named in the comment',
  { files: { 'ship.yml': 'ignoredChecks: [cover*]\n' } },
  async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: HARMLESS, ci: [{ jobs: { test: 'pass', coverage: 'fail' } }] });
    const session = await shepherd(ship, pr);
    await session.reaches(READY);
    await session.says(/coverage, which is ignored by setting/);
    assert.equal(agent.runs.length, 0);
  },
);

scenario('a repository with no CI can be ready, and says so', { files: { [WORKFLOW]: null } }, async (world) => {
  const session = await shepherd(world.ship, world.repo.openPr({ files: HARMLESS }));
  await session.reaches(READY);
  await session.says(/has no CI/);
});

scenario('a listed review bot gets its say', { settings: { review_bots: 'Critic[bot]' } }, async (world) => {
  const pr = world.repo.openPr({ files: HARMLESS });
  // A reply in a thread is no review.
  const thread = pr.thread('Why?');
  thread.reply('It is needed.', { by: 'critic[bot]' });
  thread.resolve();
  const session = await shepherd(world.ship, pr);
  await session.diagnosed('waiting', /Critic to review/);
  pr.review('COMMENTED', { by: 'critic[bot]' });
  await session.reaches(READY);
});

scenario(
  'but not for ever',
  { files: { 'ship.yml': 'reviewBots: [critic]\n' }, settings: { review_bot_wait: '2s' } },
  async ({ repo, ship }) => {
    const began = Date.now();
    await (await shepherd(ship, repo.openPr({ files: HARMLESS }))).reaches(READY);
    assert.ok(Date.now() - began > 1000);
  },
);

scenario('rounds with review bots are capped', { settings: { review_bots: 'critic' } }, async (world) => {
  const { repo, agent, ship } = world;
  const pr = repo.openPr({ files: HARMLESS });
  const nag = () => pr.thread('One more thing.', { by: 'critic[bot]' });
  nag();
  agent.on('feedback', () => (nag(), { result: { outcome: 'no_change' } }));
  await (await shepherd(ship, pr)).diagnosed('feedback-capped');
  assert.equal(agent.runs.length, 3);
});

scenario('a block that GitHub does not explain is reported as such', async ({ repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  pr.forced.mergeStateStatus = 'BLOCKED';
  await (await shepherd(ship, pr)).diagnosed('merge-blocked', /gave no reason/);
});

scenario('a missing code owner is named', async ({ repo, ship }) => {
  repo.protect({ approvals: 1, codeOwners: true });
  await (await shepherd(ship, repo.openPr({ files: HARMLESS }))).diagnosed('waiting-for-review', /code owners/);
});

for (const how of ['protect', 'ruleset']) {
  scenario(`required signatures are found before the agent runs (${how})`, async (world) => {
    const { github, repo, agent, ship } = world;
    const pr = repo.openPr({ files: BROKEN });
    repo[how]({ signatures: true });
    await (await shepherd(ship, pr)).diagnosed('rule-blocks-push', /signatures/);
    assert.deepEqual([agent.runs.length, github.count('git-push')], [0, 0]);
  });
}

scenario('linear history is found before a merge is pushed', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  repo.push('main', { 'README.md': 'Newer.\n' });
  repo.protect({ checks: ['test'], strict: true });
  repo.ruleset({ branch: pr.branch, linear: true });
  await (await shepherd(ship, pr)).diagnosed('rule-blocks-push', /linear history/);
  assert.equal(github.count('git-push'), 0);
});

const SUITE = { 'tests/test_sum.py': 'def test_sum():\n    assert 1 + 1 == 2\n' };
const DELETE_TEST = { files: FIXED, sh: 'rm tests/test_sum.py' };

scenario('a diff that deletes a test is refused once, with the reason', { files: SUITE }, async (world) => {
  const { repo, agent, ship } = world;
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', DELETE_TEST, { files: FIXED });
  await (await shepherd(ship, pr)).reaches(READY);
  assert.match(agent.runs[1].prompt, /refused[^]*tests\/test_sum\.py/);
  assert.equal(repo.read(pr.branch, 'tests/test_sum.py'), SUITE['tests/test_sum.py']);
});

scenario('so is one that loosens CI', async ({ github, repo, agent, ship }) => {
  agent.on('fix', { sh: `sed -i 's/sh test.sh/sh test.sh || true/' ${WORKFLOW}` });
  const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await session.diagnosed('diff-held');
  assert.equal(github.count('git-push'), 0);
});

scenario('unless a person asked for that change', { files: SUITE }, async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  pr.thread('Please delete tests/test_sum.py, it is obsolete.');
  agent.on('feedback', DELETE_TEST);
  await (await shepherd(ship, pr)).reaches(READY);
  assert.doesNotMatch(repo.git('ls-tree', '-r', pr.branch), /test_sum/);
});
