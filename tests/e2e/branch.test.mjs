// The branch changes under ship: nobody's commit is lost, and nobody is blamed for a lag.
import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';

scenario(
  "a person's push that overtakes ship's own wins, even under ship's login",
  { github: { login: 'alice' } },
  async ({ github, repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { files: FIXED });
    const push = github.pause('git-push');
    await ship.serve();
    const session = await ship.start(pr);
    await push.reached;
    const theirs = pr.push(FIXED);
    push.release();
    await session.diagnosed('manual-push-detected', /alice pushed/);
    assert.equal(pr.head, theirs);
    assert.equal((await (await ship.start(pr)).reaches(READY)).head_sha, theirs);
  },
);

scenario("a merge of the base that also edits a file is a person's push", async ({ repo, ship }) => {
  const pr = repo.openPr({ ci: 'hold' });
  await ship.serve();
  const session = await ship.start(pr);
  await session.diagnosed('waiting', /checks: test/);
  const base = repo.push('main', { 'news.txt': 'News.\n' });
  repo.moveBranch(pr.branch, repo.bare.commitTree(`${base}^{tree}`, [pr.head, base], 'Merge main'), 'bob');
  await session.diagnosed('manual-push-detected', /bob pushed/);
});

scenario("undoing ship's commit hands the branch back", async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: BROKEN, ci: ['real', 'hold'] });
  const original = pr.head;
  agent.on('fix', { files: FIXED });
  await ship.serve();
  const session = await ship.start(pr);
  await agent.launched();
  await session.diagnosed('waiting', /checks: test/);
  repo.moveBranch(pr.branch, original, 'bob', 'force_push');
  await session.diagnosed('manual-push-detected', /bob pushed/);
  assert.deepEqual([pr.head, agent.runs.length], [original, 1]);
});

scenario("a pull request that is slow to show ship's push blames nobody", async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: BROKEN });
  pr.forced = { headRefOid: pr.head };
  agent.on('fix', { files: FIXED });
  await ship.serve();
  const session = await ship.start(pr);
  await agent.launched();
  await session.diagnosed('waiting', /Waiting for GitHub to/);
  await session.probed(5);
  pr.forced = {};
  await session.reaches(READY);
  assert.equal(agent.runs.length, 1);
});

scenario(
  'a new base counts from the next probe, whatever the branches are called',
  async ({ repo, agent, ship }) => {
    const base = 'release/1.x+é#2';
    const pr = repo.openPr({ branch: 'fix/ü#1&$(id)%41', files: BROKEN, ci: 'hold' });
    const tip = repo.push(base, { 'version.txt': '1\n' });
    repo.ruleset({ branch: base, checks: ['test'], strict: true });
    agent.on('fix', { files: FIXED });
    await ship.serve();
    const session = await ship.start(pr);
    await session.diagnosed('waiting', /checks: test/);
    pr.base = base;
    pr.push({ 'format.txt': 'Formatted.\n' }, { by: 'formatter[bot]' });
    await session.reaches(READY);
    assert.ok(repo.bare.isAncestor(tip, pr.head));
  },
);

scenario('what is pushed after a start or a resume is judged, however late a runner comes', async (world) => {
  const { repo, ship, until } = world;
  const [started, resumed, formatted, untouched] = repo.openPrs(4);
  untouched.push({ 'early.txt': 'Just before the start.\n' }, { by: 'bob' });
  const sessions = new Map();
  for (const pr of [started, resumed, formatted, untouched]) sessions.set(pr, await ship.start(pr));
  await sessions.get(resumed).stop();
  await sessions.get(resumed).resume();
  const since = Date.now();
  await until("the allowance for GitHub's clock has passed", () => Date.now() > since + 6000);
  started.push({ 'mine.txt': 'Mine.\n' }, { by: 'bob' });
  resumed.push({ 'mine.txt': 'Mine.\n' }, { by: 'bob' });
  formatted.push({ 'format.txt': 'Formatted.\n' }, { by: 'formatter[bot]' });
  await ship.serve();
  for (const pr of [started, resumed]) await sessions.get(pr).diagnosed('manual-push-detected', /bob pushed/);
  for (const pr of [formatted, untouched]) await sessions.get(pr).reaches(READY);
});
