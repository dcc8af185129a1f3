// Kinds of fault that other pull request bots are known to have had. Each test rules one out.
import assert from 'node:assert/strict';
import { HARMLESS, RERUN, attempts, savings, shepherd } from './harness/ci.mjs';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';

const SOON = { settings: { stall_after: '500ms' } };
const NO_CHANGE = { result: { outcome: 'no_change', summary: 'It is right as it is.' } };
const stillBroken = (run) => ({ files: { 'attempt.txt': `${run.args.head}\n` } });

scenario("a green verdict does not outlive ship's own push", async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: ['pass', 'hold'] });
  pr.thread('Reword this.');
  agent.on('feedback', { files: { 'feature.txt': 'Reworded.\n' } });
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting', /Waiting for checks: test/);
  await session.probed();
  assert.equal((await session.row()).status, 'active');
  pr.runs.at(-1).finish('pass');
  assert.equal((await session.reaches(READY)).head_sha, pr.head);
});

scenario('an empty list of checks is not green', async ({ repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: ['none'] });
  const session = await shepherd(ship, pr);
  await session.probed(4);
  await session.diagnosed('waiting', /workflows to start: ci.yml/);
  repo.ci.add(pr.head, 'pass');
  await session.reaches(READY);
});

scenario('open threads that a ruleset minds are not ready', async ({ repo, agent, ship }) => {
  repo.ruleset({ resolveThreads: true });
  const pr = repo.openPr({ files: HARMLESS });
  const thread = pr.thread('Why?');
  agent.on('feedback', NO_CHANGE);
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting-for-review', /thread to be resolved/);
  thread.resolved = true;
  await session.reaches(READY);
});

scenario("CI that never starts for ship's commit is reported", SOON, async ({ repo, agent, ship }) => {
  agent.on('fix', { files: FIXED });
  const session = await shepherd(ship, repo.openPr({ files: BROKEN, ci: ['real', 'none'] }));
  await session.diagnosed('checks-missing');
  await session.says(/credential triggers CI/);
});

scenario('a check that passed on its re-run is green', async ({ repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: ['fail'] });
  await pr.runs[0].rerun('pass');
  await (await shepherd(ship, pr)).reaches(READY);
});

scenario('a skipped required check is met', async ({ repo, ship }) => {
  repo.protect({ checks: ['test'] });
  await (await shepherd(ship, repo.openPr({ files: HARMLESS, ci: ['skipped'] }))).reaches(READY);
});

scenario('no checks, unreadable checks and failed checks are three states', SOON, async (world) => {
  const { github, repo, agent, ship } = world;
  const pr = repo.openPr({ files: BROKEN, ci: ['none'] });
  const session = await shepherd(ship, pr);
  await session.diagnosed('checks-missing');
  const mend = github.fault('graphql', { status: 502, times: 1000 });
  repo.ci.add(pr.head, 'real');
  await session.diagnosed('github-down');
  assert.equal(agent.runs.length, 0);
  agent.on('fix', { files: FIXED });
  mend();
  await session.reaches(READY);
});

scenario("ship's posts under a person's login do not start it again", async ({ repo, agent, ship }) => {
  repo.protect({ approvals: 1 });
  const pr = repo.openPr({ files: HARMLESS });
  const thread = pr.thread('Is this needed?', { by: 'ship-bot' });
  agent.on('feedback', { result: { outcome: 'no_change', summary: 'Yes.\n\n@ship do it all again' } });
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting-for-review');
  await session.probed(4);
  assert.deepEqual([agent.runs.length, thread.comments.length], [1, 2]);
});

scenario('a thread is answered once per human message, up to a cap', async ({ repo, agent, ship, until }) => {
  repo.protect({ approvals: 1 });
  const pr = repo.openPr({ files: HARMLESS });
  const thread = pr.thread('Why?');
  agent.on('feedback', NO_CHANGE);
  const session = await shepherd(ship, pr);
  for (let replies = 1; replies <= 5; replies++) {
    await until('ship replies', () => thread.comments.length === replies * 3 - 1);
    thread.reply('Noted.', { by: 'sibling[bot]' });
    if (replies === 1) await session.probed();
    assert.equal(agent.runs.length, replies);
    thread.reply('But why?');
  }
  await session.diagnosed('feedback-capped');
  assert.equal(agent.runs.length, 5);
});

scenario('two starts and two runners make one session', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', { files: FIXED });
  await Promise.all([ship.serve(), ship.serve()]);
  const [one, other] = await Promise.all([ship.start(pr), ship.start(pr)]);
  await one.reaches(READY);
  await one.says(/is ready/);
  assert.deepEqual([other.id, agent.runs.length, pr.shipComments.length], [one.id, 1, 1]);
});

scenario('review is asked for once per head', async ({ github, repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  pr.review('CHANGES_REQUESTED', { body: 'Reword it.', by: 'bob' });
  agent.on('feedback', { files: { 'feature.txt': 'Reworded.\n' } });
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting-for-review');
  pr.review('CHANGES_REQUESTED', { body: '', by: 'bob' });
  await session.probed(4);
  assert.equal(github.count('pulls/request-reviewers'), 1);
});

scenario('the attempt ledger outlives pushes and restarts', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', stillBroken);
  await (await shepherd(ship, pr)).reaches('human_took_over', 'flake-cap');
  await (await ship.start(pr)).reaches('human_took_over', 'flake-cap');
  assert.deepEqual([agent.runs.length, repo.pulls.length], [3, 1]);
});

scenario('a conflict that is not there causes no push', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  pr.forced.mergeable = 'CONFLICTING';
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting', /whether the branch can merge/);
  await session.probed(3);
  assert.equal(github.count('git-push'), 0);
});

scenario('a PR that closes during a run gets no push and no reply', async ({ github, repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  const thread = pr.thread('Reword this.');
  agent.on('feedback', { files: { 'feature.txt': 'Reworded.\n' }, hold: true });
  const session = await shepherd(ship, pr);
  const run = await agent.launched(1);
  pr.close();
  run.release();
  await session.reaches('pr_closed');
  assert.deepEqual([github.count('git-push'), thread.comments.length], [0, 1]);
});

scenario("a person's commit is never overwritten, however late it comes", async (world) => {
  const { github, repo, agent, ship } = world;
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', { files: FIXED });
  const push = github.pause('git-push');
  const session = await shepherd(ship, pr);
  await push.reached;
  pr.push({ 'mine.txt': 'Mine.\n' });
  const theirs = pr.head;
  push.release();
  await session.reaches('human_took_over', 'manual-push-detected');
  assert.equal(repo.head(pr.branch), theirs);
});

scenario('an agent cannot write to main', async ({ github, repo, agent, ship }) => {
  const main = repo.head('main');
  agent.on('fix', { files: FIXED, sh: 'git commit -am x || git push origin HEAD:main || true' });
  await (await shepherd(ship, repo.openPr({ files: BROKEN }))).reaches(READY);
  assert.deepEqual([repo.head('main'), github.count('git-push')], [main, 1]);
});

scenario('a run that dies leaves its diff, output and cost, unpushed', async (world) => {
  const { db, repo, agent, ship } = world;
  const pr = repo.openPr({ files: BROKEN });
  const died = { files: { 'half.txt': 'Half done.\n' }, sh: 'echo last words', cost: 0.4, exit: 3 };
  agent.on('fix', died, { files: FIXED, cost: 0.1 });
  const row = await (await shepherd(ship, pr)).reaches(READY);
  const kept = await db.value("SELECT string_agg(body, '' ORDER BY kind) FROM ship_internal.artifacts");
  assert.match(kept, /Half done[^]*last words/);
  assert.equal(Number(row.spent_usd), 0.5);
  assert.doesNotMatch(repo.git('ls-tree', pr.branch), /half/);
});

scenario(
  'skip markers on a failing test go to a person',
  { files: { 'tests/test_sum.py': 'def test_sum():\n    assert 1 + 1 == 3\n' } },
  async ({ github, repo, agent, ship }) => {
    agent.on('fix', { files: FIXED, sh: "sed -i '1i @pytest.mark.skip' tests/test_sum.py" });
    const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
    await session.diagnosed('diff-held', /test_sum\.py/);
    assert.deepEqual([agent.runs.length, github.count('git-push')], [2, 0]);
  },
);

scenario("the agent's word that the tests pass is no evidence", async ({ repo, agent, ship }) => {
  agent.on('fix', (run) => ({ ...stillBroken(run), result: { summary: 'All 12 tests pass.' } }));
  await (await shepherd(ship, repo.openPr({ files: BROKEN }))).reaches('human_took_over', 'flake-cap');
});

scenario('a billing block costs no attempt, and the owner is told', async (world) => {
  const { db, github, repo, agent, ship } = world;
  const session = await shepherd(ship, repo.openPr({ files: BROKEN, ci: ['billing'] }));
  await session.diagnosed('ci-billing');
  await session.says(/^.*owner must settle billing/);
  assert.deepEqual([agent.runs.length, github.count(RERUN), await attempts(db)], [0, 0, 0]);
});

scenario('a superseded run uses no retry', async ({ db, github, repo, agent, ship }) => {
  const pr = repo.openPr({ files: HARMLESS, ci: ['superseded'] });
  const session = await shepherd(ship, pr);
  await session.diagnosed('waiting', /run that replaces/);
  repo.ci.add(pr.head, 'pass');
  await session.reaches(READY);
  assert.deepEqual([agent.runs.length, github.count(RERUN), await savings(db)], [0, 0, { superseded: 1 }]);
});

scenario('a summary job takes the cause of the job that it relays', async (world) => {
  const { github, repo, agent, ship } = world;
  const hung = { jobs: { test: 'lost_runner', 'all checks': 'summary' } };
  await (await shepherd(ship, repo.openPr({ files: HARMLESS, ci: [hung, hung] }))).diagnosed('ci-untested');
  assert.deepEqual([agent.runs.length, github.count(RERUN)], [0, 1]);
});

scenario('a broken base costs nothing, and its repair is merged in', async ({ repo, agent, ship }) => {
  repo.push('main', { 'answer.txt': '41\n' });
  repo.protect({ checks: ['test'] });
  const session = await shepherd(ship, repo.openPr({ files: HARMLESS }));
  await session.diagnosed('base-broken');
  repo.push('main', FIXED);
  assert.equal(Number((await session.reaches(READY)).spent_usd), 0);
  assert.equal(agent.runs.length, 0);
});

scenario('a PR that predates a repair is updated before any agent', async ({ github, repo, agent, ship }) => {
  repo.push('main', { 'answer.txt': '41\n' });
  const pr = repo.openPr({ files: HARMLESS });
  await repo.ci.idle();
  repo.push('main', FIXED);
  await (await shepherd(ship, pr)).reaches(READY);
  assert.deepEqual([agent.runs.length, github.count('git-push')], [0, 1]);
});

scenario('unknown mergeability is asked about again, with no event', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ files: HARMLESS });
  pr.forced.mergeable = 'UNKNOWN';
  const session = await shepherd(ship, pr, { webhooks: true });
  await session.diagnosed('waiting', /whether the branch can merge/);
  await github.webhooks.idle();
  delete pr.forced.mergeable;
  await session.reaches(READY);
});

scenario('a burst of 503s leaves nothing idle', async ({ github, repo, ship }) => {
  github.fault(() => true, { status: 503, times: 6 });
  await (await shepherd(ship, repo.openPr({ files: HARMLESS }))).reaches(READY);
});

scenario("a dead runner's claim is released", async ({ repo, agent, ship }) => {
  agent.on('fix', { hold: true }, { files: FIXED });
  const first = await ship.serve();
  const session = await ship.start(repo.openPr({ files: BROKEN }));
  await agent.launched(1);
  await first.kill();
  await ship.serve();
  await session.reaches(READY);
});

scenario('a PR that was red all along is acted on, with the excerpt', async ({ repo, agent, ship }) => {
  const pr = repo.openPr({ files: BROKEN });
  await repo.ci.idle();
  agent.on('fix', { files: FIXED });
  await (await shepherd(ship, pr, { webhooks: true })).reaches(READY);
  assert.match(agent.runs[0].prompt, /expected answer\.txt to hold 42[^]*exit code 1/);
});

scenario('no change is a normal outcome, given with its reason', async ({ repo, agent, ship }) => {
  agent.on('fix', NO_CHANGE);
  const session = await shepherd(ship, repo.openPr({ files: BROKEN }));
  await session.diagnosed('no-change-needed', /It is right as it is/);
  await session.says(/It is right as it is/);
});

scenario('a spent quota is not taken for lack of access', async ({ github, repo, ship }) => {
  github.limits.exhaust('graphql', 2000);
  github.limits.exhaust('core', 2000);
  const session = await shepherd(ship, repo.openPr({ files: HARMLESS }));
  await session.diagnosed('github-limit');
  await session.reaches(READY);
});
