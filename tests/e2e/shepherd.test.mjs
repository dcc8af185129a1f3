// The main job: failing checks, conflicts, a stale base, and whose branch it is.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { BROKEN, FIXED, READY, STARTER, scenario } from './harness/index.mjs';

const contains = (repo, older, newer) => repo.bare.isAncestor(older, newer);

scenario('takes red CI, a moved base and a review thread to ready', async ({ repo, agent, ship }) => {
  repo.protect({ checks: ['test'], strict: true, resolveThreads: true });
  const pr = repo.openPr({ files: BROKEN });
  const original = pr.head;
  const thread = pr.thread('Please say which feature.', { path: 'feature.txt' });
  const base = repo.push('main', { 'AGENTS.md': 'Always write in whole sentences.\n' });
  agent.on('fix', {
    files: { ...FIXED, 'feature.txt': 'The answer feature.\n' },
    sh: 'sh test.sh; grep -q AssertionError /ship/logs/*.log',
  });
  await ship.serve();
  const row = await (await ship.start(pr)).reaches(READY);

  assert.deepEqual([agent.tasks, pr.runs.length], [['fix'], 2]);
  const [{ prompt }] = agent.runs;
  assert.match(prompt, /expected answer\.txt to hold 42, found '41'/);
  assert.match(prompt, /Always write in whole sentences/);
  assert.match(prompt, /Please say which feature/);
  assert.deepEqual(
    [row.head_sha, pr.runs.at(-1).sha, pr.runs.at(-1).conclusion],
    [pr.head, pr.head, 'success'],
  );
  assert.ok(contains(repo, original, pr.head) && contains(repo, base, pr.head) && thread.resolved);
  assert.deepEqual([repo.head(), Number(row.spent_usd)], [base, 0.25]);
});

scenario('gives conflicts to the agent, and pushes a merge', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: { 'README.md': 'Ours\n' } });
  const parents = [pr.head, repo.push('main', { 'README.md': 'Theirs\n' })];
  agent.on('resolve', { sh: "grep -q '^<<<<<<<' README.md; echo Both >README.md" });
  await ship.serve();
  await (await ship.start(pr)).reaches(READY);
  assert.match(agent.runs[0].prompt, /README\.md/);
  assert.deepEqual(
    [repo.bare.describe(pr.head).parents, repo.read(pr.head, 'README.md')],
    [parents, 'Both\n'],
  );
});

scenario('leaves a branch behind unless GitHub requires the update', async ({ github, repo, ship }) => {
  repo.push('queued', {});
  repo.ruleset({ branch: 'queued', checks: ['test'], strict: true, queue: true });
  const pulls = [repo.openPr(), repo.openPr({ base: 'queued' })];
  for (const pr of pulls) repo.push(pr.base, { 'news.txt': 'News.\n' });
  await ship.serve();
  for (const pr of pulls) await (await ship.start(pr)).reaches(READY);
  assert.equal(github.count('git-push'), 0);
});

scenario('updates last, and at most twice in a row on a busy base', async ({ github, repo, ship, until }) => {
  repo.protect({ checks: ['test'], strict: true });
  const pr = repo.openPr({ ci: ['hold', 'hold', 'hold'] });
  await ship.serve();
  const session = await ship.start(pr);
  for (const updates of [0, 1, 2]) {
    const run = await until('CI starts', () => pr.runs[updates]);
    repo.push('main', { 'news.txt': `News ${updates}.\n` });
    await session.diagnosed('waiting', new RegExp(`test on ${run.sha.slice(0, 7)}`));
    assert.equal(github.count('git-push'), updates);
    run.finish('pass');
  }
  await session.diagnosed('update-needed');
  await session.says(/^\*\*Needs you\.\*\* Update the branch/);
  pr.updateBranch();
  await session.reaches(READY);
  assert.equal(github.count('git-push'), 2);
});

scenario("a bot's push and a clean Update branch only void the verdict", async ({ repo, ship }) => {
  const pr = repo.openPr({ ci: ['hold', 'hold', 'hold'] });
  await ship.serve();
  const session = await ship.start(pr);
  const waitsOnHead = () => session.diagnosed('waiting', new RegExp(`test on ${pr.head.slice(0, 7)}`));
  await waitsOnHead();
  pr.push({ 'format.txt': 'Formatted.\n' }, { by: 'formatter[bot]' });
  pr.runs[0].finish('pass');
  await waitsOnHead();
  repo.push('main', { 'news.txt': 'News.\n' });
  pr.updateBranch();
  pr.runs[1].finish('pass');
  await waitsOnHead();
  pr.runs[2].finish();
  assert.equal((await session.reaches(READY)).head_sha, pr.head);
});

scenario(
  'stop ends the agent at once, and resume adopts what was pushed meanwhile',
  async ({ github, repo, agent, ship, until }) => {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { hold: true });
    await ship.serve();
    const session = await ship.start(pr);
    const run = await agent.launched();
    await session.stop();
    await until('the agent is ended', () => run.killed, 2000);
    const theirs = pr.push(FIXED);
    await session.probed();
    await session.resume();
    assert.equal((await session.reaches(READY)).head_sha, theirs);
    assert.deepEqual([agent.runs.length, github.count('git-push')], [1, 0]);
  },
);

scenario(
  '"no change needed" is reported, and an instruction sends the agent again',
  async ({ repo, agent, ship }) => {
    agent.on('fix', { result: { summary: 'The test looks wrong to me.' } });
    agent.on('instruction', { files: FIXED });
    await ship.serve();
    const session = await ship.start(repo.openPr({ files: BROKEN }));
    await session.diagnosed('no-change-needed', /looks wrong to me/);
    await session.says(/^\*\*Needs you\.\*\*[^]*looks wrong to me/);
    await session.instruct('The test is right: restore the answer.');
    await session.reaches(READY);
    assert.deepEqual(agent.tasks, ['fix', 'instruction']);
    assert.match(agent.runs[1].prompt, /restore the answer/);
  },
);

scenario(
  'holds at the spend ceiling, and a resume buys one more run',
  { settings: { max_spend_usd: 1 } },
  async ({ repo, agent, ship }) => {
    agent.on('fix', { files: { 'try.txt': 'No luck.\n' }, cost: 0.8 }, { files: FIXED, cost: 0.5 });
    await ship.serve();
    const session = await ship.start(repo.openPr({ files: BROKEN }));
    await session.diagnosed('spend-ceiling', /\$0\.80 of \$1\.00/);
    assert.deepEqual(
      agent.runs.map((run) => run.args.budget_usd),
      [1],
    );
    await session.resume();
    assert.equal(Number((await session.reaches(READY)).spent_usd), 1.3);
  },
);

scenario(
  'clamps the deadline, and says so',
  { settings: { max_wall_clock_per_ship_run: '2h' } },
  async ({ repo, ship }) => {
    await ship.serve();
    const session = await ship.start(repo.openPr({ ci: 'hold' }), '30 days');
    const { created_at: start, deadline_at: end } = await session.row();
    assert.equal(Math.round((end - start) / 60_000), 120);
    await session.says(/Warnings[^]*deadline/i);
  },
);

const AFTER_DRAFT = {
  '.github/workflows/full.yml': STARTER['.github/workflows/ci.yml'].replace(
    /^name:[^]*jobs:\n {2}test/,
    'name: Full\non:\n  pull_request:\n    types: [ready_for_review]\njobs:\n  full',
  ),
};

scenario(
  'marks a green draft ready, and waits for the checks that this starts',
  { files: AFTER_DRAFT, settings: { check_grace: '20s' } },
  async ({ repo, ship }) => {
    const pr = repo.openPr({ draft: true, ci: ['hold', 'hold'] });
    await ship.serve();
    const session = await ship.start(pr);
    await session.diagnosed('waiting', /checks: test/);
    assert.ok(pr.draft);
    repo.ci.lagMs = 500;
    pr.runs[0].finish();
    await session.diagnosed('waiting', /checks: full/);
    assert.ok(!pr.draft);
    pr.runs[1].finish();
    await session.reaches(READY);
  },
);

scenario(
  'waits for the checks of a draft that ended just before the start',
  { files: AFTER_DRAFT, settings: { check_grace: '20s' } },
  async ({ repo, ship, until }) => {
    const pr = repo.openPr({ draft: true, ci: ['pass', 'hold'] });
    await until('the draft passes', () => pr.runs[0]?.conclusion);
    pr.createdAt = pr.runs[0].createdAt = '2020-01-01T00:00:00Z';
    await ship.serve();
    repo.ci.lagMs = 2000;
    pr.markReady();
    const session = await ship.start(pr);
    await session.diagnosed('waiting', /checks: full/);
  },
);

scenario('waits out unknown mergeability', async ({ repo, ship }) => {
  const pr = repo.openPr({ ci: 'pass' });
  pr.forced = { mergeable: 'UNKNOWN', mergeStateStatus: 'UNKNOWN' };
  await ship.serve();
  const session = await ship.start(pr);
  await session.diagnosed('waiting', /merge/);
  pr.forced = {};
  await session.reaches(READY);
});

scenario('signs and signs off where the operator sets that up', async ({ dir, repo, agent, ship }) => {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${dir}/key`]);
  writeFileSync(`${dir}/signers`, `* ${readFileSync(`${dir}/key.pub`)}`);
  const pr = repo.openPr({ files: BROKEN });
  repo.ruleset({ branch: pr.branch, signatures: true });
  agent.on('fix', { files: FIXED });
  await ship.serve({ env: { SHIP_SIGNING_KEY: `${dir}/key`, SHIP_SIGN_OFF: 'true' } });
  await (await ship.start(pr)).reaches(READY);
  const commit = repo.git(
    '-c',
    `gpg.ssh.allowedSignersFile=${dir}/signers`,
    'show',
    '-s',
    '--format=%G? %B',
    pr.head,
  );
  assert.match(commit, /^G [^]*\n\nSigned-off-by: /);
});
