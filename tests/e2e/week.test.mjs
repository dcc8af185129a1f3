// A week in a busy repository where ship is left on. The only commands are the reviewer's, and one that a stranger tries.
import assert from 'node:assert/strict';
import { READY, scenario, until } from './harness/index.mjs';

const DEPENDABOT = { by: 'dependabot[bot]' };
const REVIEWER = { by: 'bob' };

// Each piece of work has a file of its own, so a failure's text says whose it is.
const files = {
  'ship.yml': 'repairBase: true\nfollow:\n  - author: dependabot[bot]\n  - author: writers\n',
  'core.part': 'sound\n',
  'test.sh': `for part in $(grep -l broken *.part); do
  echo "not ok 1 - $part works"
  echo "AssertionError: $part is out of order"
  exit 1
done
echo "ok 1 - every part works"
`,
};
const MENDS = { sh: 'sed -i s/broken/mended/ *.part' };
const part = (name, state) => ({ [`${name}.part`]: `${state}\n` });
const failureOf = ({ prompt }) => /AssertionError: (\w+)\.part is out of order/.exec(prompt)[1];
const tracking = (pr) => pr.shipComments.filter(({ body }) => body.includes('<sub>ship session'));

const FOLLOW = `SELECT f.*, i.head_sha FROM ship_follows f JOIN ship_intents i ON i.id = f.intent_id WHERE f.ref = $1`;

scenario('a week in a busy repository', { files, settings: { push_quiet_period: '300ms', poll_interval: '2s' } }, async (world) => {
  const { db, github, repo, agent, ship } = world;
  const open = (name, state, more) => repo.openPr({ branch: name, files: part(name, state), ...more });
  const stands = (pr, diagnosis, detail = /(?:)/) =>
    until(`#${pr.number} is ${diagnosis}`, async () => {
      const follow = await db.row(FOLLOW, pr.ref);
      return follow?.head_sha === pr.head && follow.diagnosis === diagnosis && detail.test(follow.detail) && follow;
    });
  const passes = (pr) => until(`#${pr.number} passes`, () => pr.runs.at(-1)?.conclusion === 'success');
  const awaitReview = (...prs) => Promise.all(prs.map((pr) => passes(pr).then(() => stands(pr, 'waiting-for-review'))));
  const approve = (pr) => pr.review('APPROVED', REVIEWER) && stands(pr, READY);
  const merge = (pr) => {
    pr.checkMergeable(pr.head, REVIEWER.by);
    pr.merge({ ...REVIEWER, method: 'squash' });
  };
  const botRebases = (pr, state) => {
    const [sha] = repo.bare.commit([{ ref: `refs/bot/${pr.branch}`, parent: repo.head(), files: part(pr.branch, state), message: 'Bump', ...DEPENDABOT }]);
    repo.moveBranch(pr.branch, sha, DEPENDABOT.by, 'force_push');
  };

  // Monday. ship is turned on, with an update, a stack and a stranger's fork open already.
  repo.protect({ checks: ['test'], approvals: 1 });
  agent.on('fix', MENDS);
  agent.on('feedback', { files: { 'why.txt': 'Because.\n' } });
  const bump = open('bump', 'broken', DEPENDABOT);
  const parent = repo.openPr({ branch: 'parent', files: { ...part('parent', 'broken'), 'list.txt': 'parent\n' } });
  const child = repo.openPr({ branch: 'child', base: parent.branch, files: { 'list.txt': 'child\n' } });
  const fork = open('gift', 'broken', { fork: true, branch: 'main' });
  await ship.serve({ webhooks: true, args: ['--repo', repo.fullName] });
  fork.comment('bot:follow', { by: fork.by });
  await until('the stranger is turned down', () => fork.shipComments.some(({ body }) => body.includes('Only people with write access')));
  await awaitReview(bump, parent);
  await passes(child);
  await stands(child, READY);
  assert.equal(await db.row(FOLLOW, fork.ref), undefined);

  // Tuesday. The bot pushes over ship's fix, and an author keeps pushing under a running agent.
  agent.on('fix', { ...MENDS, hold: true }, MENDS);
  const feature = open('feature', 'broken');
  const overtaken = await agent.launched(3);
  for (const draft of ['one', 'two']) {
    feature.ci('hold');
    feature.push({ 'notes.txt': `${draft}\n` });
    await until('the agent is stopped', () => overtaken.killed);
    await stands(feature, 'waiting', /Waiting for checks/);
  }
  feature.push({ 'notes.txt': 'three\n' });
  botRebases(bump, 'broken again');
  fork.comment('bot:follow', REVIEWER);
  await awaitReview(feature, bump, fork);

  // Wednesday. main breaks, and what is opened on it waits for the one repair.
  const culprit = repo.push('main', part('core', 'broken'));
  const repair = await until('a repair is opened', () => repo.pulls.find(({ by }) => by === github.login));
  assert.match(repair.body, new RegExp(`Commit ${culprit} broke it`));
  const [patch, docs] = [open('patch', 'sound', DEPENDABOT), open('docs', 'sound', { draft: true })];
  for (const pr of [patch, docs]) await stands(pr, 'base-broken', new RegExp(`repair of it is #${repair.number}`));

  // Thursday. The reviewer turns up, and has second thoughts about the repair.
  await awaitReview(repair);
  await approve(repair);
  const doubt = repair.thread('Say why.', REVIEWER);
  await until('the doubt is answered', () => doubt.comments[1]);
  await stands(repair, READY);
  merge(repair);
  await stands(docs, 'waiting', /marks the draft ready/);

  // Friday. The reviewer asks a question, and gets through most of the queue.
  feature.comment('@ship what are the notes for?', REVIEWER);
  await until('the question is answered', () => feature.shipComments.some(({ body }) => body.startsWith('It adds one file')));
  await awaitReview(patch);
  const landed = [bump, patch, fork, parent];
  await Promise.all(landed.map(approve));
  landed.forEach(merge);
  repo.deleteBranch(parent.branch);
  await awaitReview(child);
  await approve(child);
  merge(child);

  for (const pr of [repair, ...landed, child])
    await until(`#${pr.number} is seen to be merged`, async () => (await db.row(FOLLOW, pr.ref)).standing === 'merged' && /^\*\*Merged/.test(tracking(pr).at(-1).body));
  assert.match((await stands(feature, 'waiting-for-review', /required approval is missing/)).next_step, /review/i);
  await stands(docs, 'waiting', /marks the draft ready/);
  assert.deepEqual(repo.pulls.filter(({ merged }) => !merged).map(({ branch, draft }) => [branch, draft]), [['feature', false], ['docs', true]]);
  assert.deepEqual(await db.rows('SELECT ref FROM ship_stuck WHERE ref <> ALL ($1)', [feature.ref, docs.ref]), []);

  assert.deepEqual(repo.pulls.map((pr) => tracking(pr).length), Array(8).fill(1));
  assert.equal(repo.pulls.filter(({ by }) => by === github.login).length, 1);
  // The bot's second push brought its failure back.
  const fixes = agent.runs.filter((run) => run.task === 'fix' && run !== overtaken);
  assert.deepEqual(fixes.map(failureOf).sort(), ['bump', 'bump', 'core', 'feature', 'gift', 'parent']);
  assert.deepEqual(agent.tasks.filter((task) => task !== 'fix'), ['feedback', 'answer']);
  assert.equal(repo.read(feature.head, 'notes.txt'), 'three\n');
  // Every push of ship's into the base repository. None is for the fork, whose branch is called main too.
  assert.deepEqual(
    repo.activity.filter(({ by }) => by === github.login).map(({ branch }) => branch).sort(),
    [bump, bump, parent, child, child, feature, repair, repair, patch, docs].map(({ branch }) => branch).sort(),
  );
  assert.deepEqual([fork.fork.read('main', 'gift.part'), repo.read('main', 'list.txt')], ['mended\n', 'child\n']);
  assert.equal(repo.git('grep', '-h', '', 'main', '--', '*.part').includes('broken'), false);
});
