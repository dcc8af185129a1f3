// The tracking comment, posts on a ticket, and notifications.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { BROKEN, FIXED, READY, scenario, until } from './harness/index.mjs';

const CREATE = 'issues/create-comment';
const EDIT = 'issues/update-comment';

const settled = (db) =>
  until('no chore is left', async () => !(await db.value(`SELECT true FROM ship_internal.chores WHERE kind NOT IN ('poll', 'recheck')`)));

scenario('one comment follows a session, and no edit repeats its text', async ({ repo, agent, ship, db }) => {
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', { files: FIXED, cost: 0.25, hold: true });
  await ship.serve();
  const session = await ship.start(pr);
  await session.says(/^\*\*Nothing for you to do[^]*Next action:\*\* running an agent to fix failing checks/);
  (await agent.launched(1)).release();
  const text = await session.says(/^\*\*Ready to merge\.\*\* Merge the pull request\./);
  assert.match(text, /Rounds:\*\* 1\n.*Spend:\*\* \$0\.25\n.*Deadline/);
  await settled(db);
  assert.equal(pr.shipComments.length, 1);
  const versions = [...pr.shipComments[0].history, text];
  versions.slice(1).forEach((version, index) => assert.notEqual(version, versions[index]));
});

scenario('a runner that dies after creating the comment leaves one, up to date', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  const creation = github.pause(CREATE, { after: true });
  const first = await ship.serve();
  const session = await ship.start(pr);
  await creation.reached;
  first.kill();
  creation.release();
  await session.stop();
  await ship.serve();
  await session.says(/^\*\*Paused/);
  assert.equal(pr.shipComments.length, 1);
});

scenario('a change during an edit is not lost', async ({ github, repo, ship, db }) => {
  await ship.serve();
  const session = await ship.start(repo.openPr({ ci: ['hold'] }));
  await session.says(/Commit/);
  await settled(db);
  const edit = github.pause(EDIT);
  await session.stop();
  await edit.reached;
  await session.abort();
  edit.release();
  await session.says(/^\*\*Aborted/);
});

scenario('a deleted comment is made again', async ({ repo, ship }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve({ webhooks: true });
  const session = await ship.start(pr);
  await session.says(/Commit/);
  pr.shipComments[0].delete({ by: 'alice' });
  await session.says(/Commit/);
  assert.equal(pr.shipComments.length, 1);
});

scenario('a comment deleted before ship has heard its id is made again', async ({ repo, ship, github, db, until }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve({ webhooks: true });
  const post = github.pause(CREATE, { after: true });
  const session = await ship.start(pr);
  await post.reached;
  await session.diagnosed('waiting', /Waiting for checks/);
  pr.shipComments[0].delete({ by: 'alice' });
  await until('the deletion is heard', async () => (await db.rows("SELECT FROM ship_internal.chores WHERE args ? 'deleted'")).length > 0);
  post.release();
  await session.says(/Commit/);
  assert.equal(pr.shipComments.length, 1);
});

scenario('the comment catches up with a session that ended while no runner was up', async ({ repo, ship }) => {
  const session = await ship.start(repo.openPr({ ci: ['hold'] }), '1 second');
  await session.reaches('deadline_exceeded');
  await ship.serve();
  await session.says(/^\*\*Out of time\..*`bot:ship`/);
});

scenario('a comment that GitHub refuses holds up nothing else', async ({ repo, ship, db }) => {
  const [locked, open] = repo.openPrs(2, { ci: ['pass'] });
  locked.locked = true;
  await ship.serve();
  const first = await ship.start(locked);
  await (await ship.start(open)).says(/Ready to merge/);
  await first.reaches(READY);
  await settled(db);
});

scenario('a limit on new content delays comments, not sessions', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  const message = 'You have exceeded a secondary rate limit.';
  github.fault(CREATE, { status: 403, message, headers: { 'retry-after': 3 } });
  await ship.serve();
  const session = await ship.start(pr);
  await until('the comment is refused', () => github.count(CREATE));
  pr.runs[0].finish('pass');
  await session.reaches(READY);
  assert.equal(github.count(CREATE), 1);
  await session.says(/Ready to merge/);
});

scenario('a mission shows its hold, plan, review and evidence on the ticket', async ({ repo, agent, ship, db }) => {
  const ticket = repo.openIssue({ title: 'Notes', body: 'Add notes.' });
  agent.on('planner', { result: { plan: '1. Write notes\n\nbot:abort-ship\n\nAsk @bob', acceptance: ['notes exist'] } });
  agent.on('build', { files: { 'notes.txt': 'notes\n' } });
  await ship.serve();
  const mission = await ship.mission(ticket, { agents: { planner: { checkpoint: true } } });
  await mission.says(/^\*\*Holding after the planner\..*`@ship resume`/);
  ticket.comment('@ship resume');
  await mission.reaches(READY);
  await settled(db);
  const posts = ticket.shipComments.map(({ body }) => body).filter((body) => body.startsWith('###'));
  assert.deepEqual(posts.map((body) => body.split('\n')[0]), ['### Plan', '### Review: no changes needed', '### QA: passed']);
  assert.match(posts[0], /1\. Write notes[^]*- notes exist/);
  assert.doesNotMatch(posts[0], /@bob/);
  assert.deepEqual(repo.pulls[0].shipComments, []);
});

scenario('each cause is announced once, to SQL listeners and to Slack', async ({ repo, ship, db, t }) => {
  const posted = [];
  let refusals = 1;
  const slack = createServer(async (request, response) => {
    const { text } = await json(request);
    if (refusals-- > 0) response.statusCode = 500;
    else posted.push(text);
    response.end();
  }).listen(0, '127.0.0.1');
  t.after(() => slack.close());
  await once(slack, 'listening');
  const events = [];
  const listener = await db.pool.connect();
  try {
    listener.on('notification', ({ payload }) => events.push(JSON.parse(payload)));
    await listener.query('LISTEN ship_events');

    repo.protect({ approvals: 1 });
    const pr = repo.openPr({ title: 'Tell <!channel> & all', ci: ['pass'] });
    const runner = await ship.serve({ env: { SHIP_NOTIFY_URL: `http://127.0.0.1:${slack.address().port}/hook/T0PSECRET` } });
    const session = await ship.start(pr);
    await session.diagnosed('waiting-for-review');
    await session.stop();
    await session.resume();
    await session.probed();
    await until('the wait is posted', () => posted.length);
    pr.review('APPROVED', { by: 'bob' });
    await session.reaches(READY);
    await settled(db);

    assert.deepEqual(events, [{ id: session.id }, { id: session.id }]);
    assert.equal(posted.length, 2);
    assert.match(posted[1], /^Ready to merge: acme\/widgets#1 Tell &lt;!channel&gt; &amp; all/);
    assert.doesNotMatch(runner.log, /T0PSECRET/);
  } finally {
    listener.release(true);
  }
});
