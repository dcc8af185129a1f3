// Whole rounds through the real runner, git and the sandbox.
import assert from 'node:assert/strict';
import { writeFiles } from './harness/files.mjs';
import { BROKEN, FIXED, READY, STARTER } from './harness/index.mjs';
import { series } from './harness/series.mjs';

const WORKFLOW = '.github/workflows/ci.yml';
const WRONG = { files: { 'answer.txt': '43\n' }, result: { summary: 'Guessed 43.' } };

const commitsOf = (pr) => pr.repo.git('log', '--first-parent', '--format=%s', `main..${pr.branch}`).split('\n');

async function opened(repo, files) {
  const pr = repo.openPr({ files });
  await repo.ci.idle();
  return pr;
}

series('rounds', { settings: { max_ship_iterations: 4 } }, (scenario) => {
  scenario('a conflict, a failure and a remark get one push, without the wrong attempt', async ({ repo, agent, ship }) => {
    const pr = await opened(repo, BROKEN);
    repo.push('main', { 'feature.txt': 'Another feature.\n' }, { message: 'Add another feature' });
    const thread = pr.thread('Say which widgets.', { path: 'feature.txt' });
    agent.on('builder', { files: { 'feature.txt': 'Both features.\n' } }, { files: FIXED, result: { commit_message: 'Correct the answer' } });
    await (await ship.start(pr)).reaches(READY);

    const [first, second] = agent.runs.map((run) => run.prompt);
    assert.deepEqual(agent.tasks, ['resolve', 'fix']);
    for (const part of [/Add another feature/, /ran:\nsh test.sh/, /same way in your sandbox/, /Say which widgets/]) assert.match(first, part);
    assert.match(second, /printed after the last run\n\n<data-\w+>\nnot ok 1/);
    assert.deepEqual(commitsOf(pr), ['Correct the answer', 'Merge main into change-1', 'Work on change-1']);
    assert.equal(pr.runs.length, 2);
    assert.ok(thread.resolved);
  });

  scenario('attempts that fail in the sandbox as in CI are never pushed', async ({ repo, agent, ship }) => {
    const pr = await opened(repo, BROKEN);
    agent.on('fix', { sh: 'echo again >>feature.txt' });
    await (await ship.start(pr)).diagnosed('flake-cap');
    assert.equal(agent.runs.length, 3);
    assert.equal(pr.runs.length, 1);
  });

  const nested = {
    [WORKFLOW]: `${STARTER[WORKFLOW]}        working-directory: part\n`,
    'part/test.sh': STARTER['test.sh'],
    'part/answer.txt': '42\n',
  };
  scenario('a failed step is tried in its own folder', { files: nested }, async ({ repo, agent, ship }) => {
    const pr = await opened(repo, { 'part/answer.txt': '41\n' });
    agent.on('fix', { files: { 'part/answer.txt': '42\n' } });
    await (await ship.start(pr)).reaches(READY);
    assert.equal(agent.runs[0].args.verify, "cd './part'\nsh test.sh\n");
  });

  scenario('a third attempt is shown the two that were pushed', async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN, ci: ['fail', 'fail', 'fail'] });
    agent.on('fix', WRONG, { files: { 'answer.txt': '44\n' } }, { files: FIXED });
    await (await ship.start(pr)).reaches(READY);
    assert.match(agent.runs[2].prompt, /It was pushed[^]*Guessed 43[^]*^\+43$[^]*It was pushed[^]*^\+44$/m);
  });

  const styled = {
    'ship.yml': "autofix: sed -i 's/ *$//' feature.txt\n",
    [WORKFLOW]: `${STARTER[WORKFLOW]}      - run: "! grep -Hn ' $' feature.txt"\n`,
    'feature.txt': 'None.\n',
  };
  scenario('autofix and a suggestion need no agent', { files: styled }, async ({ repo, agent, ship }) => {
    const pr = await opened(repo, { 'feature.txt': 'A feature.  \n', 'names.txt': 'a\nb\nc\nd\n' });
    const thread = pr.thread('```suggestion\r\nB and C\r\n```', { path: 'names.txt', startLine: 2, line: 3 });
    await (await ship.start(pr)).reaches(READY);
    assert.equal(repo.read(pr.branch, 'names.txt'), 'a\nB and C\nd\n');
    assert.deepEqual([agent.tasks, pr.runs.length, thread.resolved], [[], 2, true]);
  });

  const flaky = { 'test.sh': '[ "$GITHUB_RUN_ATTEMPT" != 1 ] || { echo "AssertionError: out of order"; exit 1; }\n' };
  scenario('a failure that the sandbox does not show is re-run before an agent is paid', async ({ repo, agent, ship }) => {
    const pr = await opened(repo, flaky);
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual([agent.tasks, pr.runs.map((run) => run.attempt)], [[], [2]]);
  });

  const locked = { 'pyproject.toml': '#\n#\n#\n', 'uv.lock': 'old\n' };
  scenario('a lockfile in conflict needs no agent', { files: locked }, async ({ repo, agent, ship }) => {
    writeFiles(agent.folder, { 'bin/uv': '#!/bin/sh\n[ "$1" != lock ] || echo regenerated >uv.lock\n' });
    const pr = await opened(repo, { 'pyproject.toml': '# ours\n#\n#\n#\n', 'uv.lock': 'ours\n' });
    repo.push('main', { 'pyproject.toml': '#\n#\n#\n# theirs\n', 'uv.lock': 'theirs\n' });
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual([agent.tasks, repo.read(pr.branch, 'uv.lock')], [[], 'regenerated\n']);
  });

  scenario('a required check of commit messages passes', async ({ repo, agent, ship }) => {
    const conventional = () => commitsOf(pr).every((subject) => /^(feat|fix): [a-z].*[^.]$/.test(subject));
    repo.push('main', { 'a.txt': 'a\n' }, { message: 'feat: add a' });
    repo.push('change', BROKEN, { message: 'feat: add a feature' });
    repo.protect({ checks: ['test', 'commitlint'] });
    const pr = repo.openPr({ branch: 'change' });
    repo.ci.script(({ sha }) => void repo.ci.check(sha, 'commitlint', conventional() ? 'success' : 'failure'));
    agent.on('fix', { files: FIXED, result: { commit_message: 'Correct the answer.' } });
    await (await ship.start(pr)).reaches(READY);
    assert.equal(commitsOf(pr)[0], 'fix: correct the answer');
  });

  scenario('one thread is fixed, and a person is asked about the other', async ({ repo, agent, ship }) => {
    const pr = await opened(repo);
    const [typo, design] = [pr.thread('A typo.'), pr.thread('Should this be public?')];
    const replies = [
      { thread: typo.id, fixed: true, body: 'Mended.' },
      { thread: design.id, fixed: false, body: 'Who may call it?' },
    ];
    agent.on('feedback', { files: { 'typo.txt': 'Right.\n' }, result: { outcome: 'needs_decision', summary: 'Public or not?', replies } });
    const { detail } = await (await ship.start(pr)).reaches('human_took_over');
    assert.match(detail, /Public or not/);
    assert.equal(repo.read(pr.branch, 'typo.txt'), 'Right.\n');
    assert.deepEqual([typo.resolved, design.resolved], [true, false]);
    assert.match(design.comments[1].body, /^Who may call it/);
  });

  scenario('finished work is delivered before the ceiling holds the rest', async ({ repo, agent, ship }) => {
    repo.push('main', { 'ship.yml': 'limits: {maxSpendUsd: 1}\n' });
    const pr = await opened(repo, BROKEN);
    agent.on('fix', () => (pr.thread('One more thing.'), { files: FIXED, cost: 0.9 }));
    await (await ship.start(pr)).reaches('paused');
    assert.equal(repo.read(pr.branch, 'answer.txt'), '42\n');
  });

  scenario('a required update waits for the approval', async ({ repo, ship }) => {
    repo.protect({ checks: ['test'], strict: true, approvals: 1 });
    const pr = await opened(repo);
    repo.push('main', { 'a.txt': 'a\n' });
    const session = await ship.start(pr);
    await session.probed();
    repo.push('main', { 'b.txt': 'b\n' });
    await session.probed();
    pr.review('APPROVED');
    await session.reaches(READY);
    assert.equal(pr.runs.length, 2);
  });

  const templated = { '.github/pull_request_template.md': '## Why\n' };
  scenario("a mission's pull request has the builder's title and description", { files: templated }, async ({ repo, agent, ship }) => {
    const result = { title: 'Greet people', description: '## Why\n\nManners.', commit_message: 'Add a greeting' };
    agent.on('build', { files: { 'greeting.txt': 'Hello\n' }, result });
    await (await ship.mission(repo.openIssue())).reaches(READY);
    const [pr] = repo.pulls;
    assert.match(agent.runs[1].prompt, /template for a description\n\n<data-\w+>\n## Why/);
    assert.deepEqual([pr.title, pr.body, commitsOf(pr)], ['Greet people', 'Closes #1.\n\n## Why\n\nManners.', ['Add a greeting']]);
  });

  // This one comes last, since the credential is shared.
  scenario('a fix goes alone if the merge makes a workflow that may not be pushed', async ({ repo, agent, ship, github }) => {
    const pr = await opened(repo, { ...BROKEN, [WORKFLOW]: `# Ours\n${STARTER[WORKFLOW]}` });
    repo.push('main', { [WORKFLOW]: `${STARTER[WORKFLOW]}# Theirs\n` });
    github.deny('workflows');
    agent.on('fix', { files: FIXED });
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual(commitsOf(pr), ['Fix test', 'Work on change-1']);
    assert.match(agent.runs[1].prompt, /make them again[^]*^\+42$/m);
  });
});
