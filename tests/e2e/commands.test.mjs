// Commands given on GitHub, by each way that they can arrive.
import assert from 'node:assert/strict';
import { scenario, until } from './harness/index.mjs';

const WAYS = {
  webhooks: { settings: { poll_interval: '1h' }, serve: { webhooks: true } },
  polling: { settings: {}, serve: { env: { SHIP_REPOS: 'Acme/Widgets' } } },
};

const answers = (subject) =>
  subject.shipComments.map(({ body }) => body).filter((body) => body.includes('In answer to'));
const answered = (subject, pattern) =>
  until(`ship answers ${pattern}`, () => answers(subject).some((body) => pattern.test(body)));
const outcomes = (db) => db.rows('SELECT actor, verb, outcome FROM ship_internal.commands ORDER BY github_id');
const watching = (db) => until('the repository is watched', () => db.value('SELECT true FROM ship_internal.watches'));

async function polled(github, times = 3) {
  const polls = () => github.count('issues/list-events-for-repo');
  const goal = polls() + times;
  await until(`${times} more polls`, () => polls() >= goal);
}

for (const [way, { settings, serve }] of Object.entries(WAYS)) {
  for (const medium of ['comment', 'label']) {
    scenario(`a session is steered by ${medium}s, with ${way}`, { settings }, async ({ github, repo, agent, ship, db }) => {
      const pr = repo.openPr({ ci: ['hold', 'hold'] });
      agent.on('instruction', { files: { 'notes.txt': 'done\n' } });
      await ship.serve(serve);
      if (way === 'polling') await watching(db);

      pr[medium](medium === 'label' ? 'bot:ship/deadline=2h' : 'Looks close.\r\nBot:Ship --deadline 2h\r\n');
      const session = await ship.session(pr);
      const row = await session.row();
      assert.equal(row.created_by_user, 'alice');
      assert.equal(Math.round((row.deadline_at - row.created_at) / 60_000), 120);

      pr[medium]('bot:stop', { by: 'bob' });
      await session.reaches('paused');
      await answered(pr, /^Paused, not ended/);

      pr.comment('@ship stop using the old API');
      await answered(pr, /instruction is kept/);
      assert.equal(agent.runs.length, 0);

      pr[medium]('bot:resume');
      await answered(pr, /^Resumed/);
      assert.match((await agent.launched(1)).prompt, /stop using the old API/);
      await until('the change is pushed', () => pr.runs.length > 1);

      const before = github.writes.length;
      pr[medium]('bot:abort-ship');
      await session.reaches('aborted_by_user');
      await session.says(/^\*\*Aborted/);
      await until('no chore is left', async () => !(await db.value(`SELECT true FROM ship_internal.chores WHERE kind NOT IN ('poll', 'recheck')`)));
      assert.equal(github.writes.slice(before).at(-1).operation, 'issues/update-comment');
      assert.equal(answers(pr).length, 3);
      assert.deepEqual(pr.labels, []);

      const actors = (await session.iterations()).filter(({ actor }) => actor).map(({ kind, actor }) => `${kind} ${actor}`);
      assert.deepEqual(actors, ['start alice', 'stop bob', 'instruct alice', 'resume alice', 'abort alice']);
    });
  }

  scenario(`reviews and review comments carry commands, with ${way}`, { settings }, async ({ repo, ship }) => {
    const pr = repo.openPr({ ci: ['hold'] });
    await ship.serve(serve);
    const session = await ship.start(pr);
    await session.says(/Status/);
    pr.review('COMMENTED', { body: '@ship pause please', by: 'bob' });
    await session.reaches('paused');
    pr.thread('@ship abort', { path: 'answer.txt', line: 1, by: 'bob' });
    await session.reaches('aborted_by_user');
  });
}

scenario('a command that arrives by webhook, again, and by poll is taken once', async ({ github, repo, ship, db }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve({ webhooks: true, env: { SHIP_REPOS: repo.url } });
  const session = await ship.start(pr);
  github.webhooks.plan = () => [0, 0, 50];
  pr.comment('@ship pause');
  pr.label('bot:stop');
  await session.reaches('paused');
  await polled(github);
  await until('both are answered', () => answers(pr).length === 2);
  await polled(github);
  assert.equal((await outcomes(db)).length, 2);
  assert.equal(answers(pr).length, 2);
});

scenario('commands given while no runner is up are taken in order', async ({ repo, ship, db }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  const first = await ship.serve(WAYS.polling.serve);
  await watching(db);
  await first.stop();
  for (const body of ['bot:ship', '@ship pause', '@ship resume', '@ship pause']) pr.comment(body);
  await ship.serve(WAYS.polling.serve);
  await until('all are answered', () => answers(pr).length === 3);
  assert.deepEqual(answers(pr).map((body) => body.match(/\w+/)[0]), ['Paused', 'Resumed', 'Paused']);
  await (await ship.session(pr)).reaches('paused');
});

scenario('what was said before ship watched a repository is not replayed', async ({ github, repo, ship, db }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  const old = pr.comment('bot:ship');
  old.createdAt = new Date(Date.now() - 10_000).toISOString().replace(/\.\d+/, '');
  const [touched] = pr.thread('@ship rename this', { path: 'answer.txt', line: 1 }).comments;
  touched.createdAt = old.createdAt;
  await ship.serve(WAYS.polling.serve);
  await watching(db);
  touched.updatedAt = new Date().toISOString().replace(/\.\d+/, '');
  await polled(github);
  assert.deepEqual(await outcomes(db), []);
});

scenario('only people with write access command, and a stranger gets one reply', async ({ github, repo, ship, db }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve(WAYS.polling.serve);
  await watching(db);
  pr.comment('bot:ship', { by: 'helper[bot]' });
  pr.comment('> bot:ship\n\n```\nbot:ship\n```\nShould I say bot:ship here?');
  for (let i = 0; i < 3; i++) pr.comment('bot:ship', { by: 'rita' });
  pr.label('bot:ship', { by: 'rita' });
  await answered(pr, /Not taken.*write access/);
  await polled(github);
  assert.deepEqual(await outcomes(db), Array(4).fill({ actor: 'rita', verb: 'ship', outcome: 'denied' }));
  assert.equal(answers(pr).length, 1);
  assert.deepEqual(pr.labels, []);
  assert.equal(await db.value('SELECT count(*)::int FROM ship_intents'), 0);
});

scenario('a command that cannot be taken is refused with the reason', async ({ repo, ship }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve({ webhooks: true });
  pr.comment('bot:ship --deadline soon');
  await answered(pr, /Not taken.*duration/);
  pr.comment('@ship resume');
  await answered(pr, /Not taken.*No session is running/);
});

scenario('ship hears the person whose login it shares, and not itself', async ({ github, repo, ship, db }) => {
  const pr = repo.openPr({ ci: ['hold'] });
  await ship.serve();
  const session = await ship.start(pr);
  pr.comment('@ship pause', { by: 'ship-bot' });
  await answered(pr, /^Paused/);
  await session.says(/^\*\*Paused/);
  await polled(github);
  assert.deepEqual(await outcomes(db), [{ actor: 'ship-bot', verb: 'pause', outcome: 'taken' }]);
});

scenario('on a ticket bot:stop pauses the mission and "stop" ends it', async ({ repo, agent, ship }) => {
  const ticket = repo.openIssue({ title: 'Answer', body: 'Make it 42.' });
  agent.on('planner', { hold: true });
  await ship.serve({ webhooks: true });
  ticket.comment('@ship keep it small');
  await answered(ticket, /^Started a session with your instruction/);
  const mission = await ship.session(ticket);
  assert.match((await agent.launched(1)).prompt, /keep it small/);
  ticket.comment('bot:stop');
  await mission.reaches('paused');
  ticket.comment('@ship stop');
  await mission.reaches('aborted_by_user');
  await mission.says(/^\*\*Aborted/);
});

scenario('an App takes commands from every repository that it is installed on', async ({ github, ship, db }) => {
  const pr = github.createRepo('other/gadgets').openPr({ ci: ['hold'] });
  await ship.serve({ app: true });
  await until('both are watched', async () => (await db.value('SELECT count(*)::int FROM ship_internal.watches')) === 2);
  pr.comment('bot:ship');
  await (await ship.session(pr)).says(/started by alice/);
});

scenario('ship run obeys its own pull request and starts no other', async ({ repo, ship, db }) => {
  const [mine, other] = repo.openPrs(2, { ci: ['hold'] });
  const run = ship.spawn(['run', mine.url]);
  const session = await ship.session(mine);
  await session.says(/Status/);
  other.comment('bot:ship');
  mine.comment('bot:abort-ship');
  await until('ship run exits', () => !run.running);
  await session.says(/^\*\*Aborted/);
  assert.equal(await db.value('SELECT count(*)::int FROM ship_intents'), 1);
});
