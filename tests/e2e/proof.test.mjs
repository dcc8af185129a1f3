// Ready means that the tests ran and passed, on this head against this base.
import assert from 'node:assert/strict';
import { HARMLESS } from './harness/ci.mjs';
import { BROKEN, FIXED, READY, STARTER } from './harness/index.mjs';
import { backdate, series } from './harness/series.mjs';

const CI = '.github/workflows/ci.yml';
const ciWith = (text, replacement) => ({ [CI]: STARTER[CI].replace(text, replacement) });

const LABELLER = {
  '.github/workflows/label.yml': `name: Label
on:
  pull_request: {types: [opened, edited, synchronize]}
jobs:
  label:
    steps: [{uses: actions/labeler@v5}]
`,
};

function passFormalities({ repo, head }) {
  repo.ci.status(head, 'license/cla', 'success');
  repo.ci.status(head, 'CodeRabbit', 'success');
  repo.ci.add(head, { jobs: { 'Analyze (c-cpp)': 'pass' } }, { name: 'CodeQL', event: 'dynamic' });
}

series('proof', { settings: { stall_after: '500ms' } }, (scenario) => {
  const lint = `- run: "echo 'lint.c:3:1: error: unused variable count'; false"`;
  const lintFails = ciWith('- run:', `${lint}\n      - run:`);

  scenario('a failure shared with the base may hide another, so it waits', { files: lintFails }, async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    passFormalities(pr);
    const session = await ship.start(pr);
    await session.diagnosed('base-broken');
    await session.probed();
    assert.deepEqual([(await session.row()).status, agent.tasks], ['active', []]);
  });

  scenario('a CLA, a review bot, a scanner and a labeller are no tests', { files: LABELLER }, async ({ repo, agent, ship }) => {
    repo.ci.script(({ workflow }) => (workflow === 'CI' ? 'none' : undefined));
    const pr = repo.openPr({ files: BROKEN });
    passFormalities(pr);
    const session = await ship.start(pr);
    await session.diagnosed('checks-missing', /ci\.yml/);

    // Nor do they stand in for the tests on ship's own push.
    agent.on('fix', { files: FIXED });
    const broken = pr.head;
    repo.ci.add(broken, 'real');
    await session.diagnosed('checks-missing', new RegExp(`on (?!${broken.slice(0, 7)})\\w{7}\\b`));
    passFormalities(pr);
    await session.probed();
    assert.equal((await session.row()).status, 'active');
    repo.ci.add(pr.head, 'real');
    assert.match((await session.reaches(READY)).detail, /: test passed/);
  });

  scenario("another system's check on an earlier head is awaited by name", async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    repo.ci.status(pr.head, 'jenkins/integration', 'pending');
    agent.on('fix', { files: FIXED });
    const session = await ship.start(pr);
    await session.diagnosed('checks-missing', /jenkins\/integration/);
    repo.ci.status(pr.head, 'jenkins/integration', 'success');
    await session.reaches(READY);
  });

  scenario('so is one that pull requests here usually get', async ({ repo, ship }) => {
    for (const { head } of repo.openPrs(4)) repo.ci.status(head, 'buildkite/widgets', 'success');
    const session = await ship.start(repo.openPr({ ci: 'pass' }));
    await session.diagnosed('checks-missing', /buildkite\/widgets/);
  });

  scenario('a new base voids what passed against the old one', { files: LABELLER }, async ({ repo, ship }) => {
    const parent = repo.openPr();
    const [moved, unmoved] = [repo.openPr({ base: parent.branch }), repo.openPr({ base: parent.branch })];
    await repo.ci.idle();
    repo.moveBranch('release', repo.head(), 'alice');
    backdate(unmoved).retarget('release');
    backdate(moved);
    parent.merge();
    repo.deleteBranch(parent.branch);

    const [retested, untested] = [await ship.start(moved), await ship.start(unmoved)];
    await retested.reaches(READY);
    assert.ok(repo.bare.isAncestor(repo.head(), moved.head));
    assert.ok(moved.runs.some((run) => run.sha === moved.head && run.workflow.name === 'CI'));
    await untested.diagnosed('checks-missing', /base changed to release/);
  });

  const filtered = ciWith('pull_request:', "pull_request: {paths: ['**', '!docs/**']}");

  scenario('where filters leave out every test, ready says so', { files: filtered }, async ({ repo, ship }) => {
    const docs = await ship.start(repo.openPr({ files: { 'docs/guide.md': 'Read me.\n' } }));
    const code = await ship.start(repo.openPr({ files: HARMLESS, ci: 'none' }));
    await docs.reaches(READY);
    await docs.says(/nothing tested the change/);
    await code.diagnosed('checks-missing', /ci\.yml/);
  });

  const skipsDrafts = ciWith('runs-on:', 'if: ${{ !github.event.pull_request.draft }}\n    runs-on:');

  scenario('a test that was skipped for the draft has not passed', { files: skipsDrafts }, async ({ repo, ship }) => {
    const pr = repo.openPr({ files: BROKEN, draft: true });
    await (await ship.start(pr)).diagnosed('checks-missing', /test/);
    assert.deepEqual(pr.runs.map((run) => run.conclusion), ['skipped']);
  });

  scenario("runs outside GitHub's verdict hold nothing", async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ ci: 'pass' });
    pr.botReview('copilot', 'spent');
    repo.ci.add(pr.head, 'needs_approval', { name: 'On review', event: 'pull_request_review' });
    repo.ci.add(pr.head, 'fail', { name: 'Nightly', event: 'workflow_dispatch' });
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual(agent.tasks, []);
  });

  scenario("nor does an ignored job's run", { files: { 'ship.yml': 'ignoredChecks: [deploy]\n' } }, async ({ repo, ship }) => {
    const pr = repo.openPr({ ci: { jobs: { test: 'pass', deploy: 'hold' } } });
    await (await ship.start(pr)).reaches(READY);
  });

  scenario("nor does a block on ship's own credential", async ({ github, repo, ship, t }) => {
    github.deny('workflows');
    t.after(() => github.deny('workflows', 'write'));
    const cases = [[{ files: ciWith('name: CI', 'name: CI # Tests') }, /changes a workflow/]];
    for (const how of ['protect', 'ruleset']) {
      repo.moveBranch(how, repo.head(), 'alice');
      repo[how]({ branch: how, pushers: ['alice'] });
      cases.push([{ base: how }, new RegExp(`only some people may update ${how}`)]);
    }
    await Promise.all(
      cases.map(async ([fields, reason]) => {
        const session = await ship.start(repo.openPr({ ...fields, ci: 'pass' }));
        await session.reaches(READY);
        await session.says(reason);
      }),
    );
  });

  scenario('a ready comment that has become untrue is corrected, with no agent', async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: { 'README.md': 'Ours\n' }, ci: 'pass' });
    const session = await ship.start(pr);
    await session.says(/^\*\*Ready to merge/);
    repo.push('main', { 'README.md': 'Theirs\n' });
    pr.review('CHANGES_REQUESTED', { body: 'Please keep the heading.' });
    const comment = await session.says(/No longer ready[^]*conflicts with main[^]*bob asked for changes/);
    assert.doesNotMatch(comment, /Ready to merge/);
    assert.deepEqual([(await session.row()).status, agent.tasks], [READY, []]);
  });
});
