// Following, against real git and a real runner. sql/follow.sql has the decisions one by one.
import assert from 'node:assert/strict';
import { scenario, BROKEN, FIXED, READY } from './harness/index.mjs';
import { ADDS_A_LINE, PIPELINE } from './harness/mission.mjs';
import { series } from './harness/series.mjs';

const settings = { push_quiet_period: '300ms' };
const DEPENDABOT = { by: 'dependabot[bot]' };

const tracking = (pr) => pr.shipComments.filter(({ body }) => body.includes('<sub>ship session'));
const stands = ({ db, until }, pr, standing) =>
  until(`the follow is ${standing}`, async () => {
    const follow = await db.row('SELECT * FROM ship_follows WHERE ref = $1', pr.ref);
    return follow?.standing === standing && follow;
  });

async function pushStopsTheAgent(world) {
  const { repo, agent, ship, until } = world;
  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', { files: { 'half.txt': 'Half done\n' }, sh: 'echo edited; sleep 600' }, { files: FIXED });
  const first = await ship.follow(pr);
  await agent.launched(1);
  await until('the agent has edited', () => world.db.value(`SELECT count(*)::int FROM ship_internal.live_output WHERE intent_id = $1 AND tail ~ 'edited'`, first.id));
  pr.push({ 'mine.txt': 'By hand.\n' });
  await first.reaches('human_took_over', 'manual-push-detected');
  await (await ship.after(first)).reaches(READY);
  assert.match(agent.runs[1].prompt, /interrupted[^]*\+Half done/);
  assert.equal(repo.read(pr.head, 'mine.txt'), 'By hand.\n');
  assert.equal(tracking(pr).length, 1);
  pr.merge();
  assert.equal((await stands(world, pr, 'merged')).sessions, '2');
}

series('following with webhooks', { settings: { ...settings, poll_interval: '30s' }, serve: { webhooks: true } }, (scenario) => {
  scenario("a person's push stops the agent", pushStopsTheAgent);

  scenario('a comment follows; feedback and a conflict each start a session', async (world) => {
    const { repo, agent, ship, until } = world;
    const pr = repo.openPr({ files: { 'README.md': 'Ours\n' } });
    agent.on('feedback', { files: { 'greeting.txt': 'Hello\n' } });
    agent.on('resolve', { files: { 'README.md': 'Both\n' } });
    pr.comment('@ship Follow, please');
    let session = await ship.session(pr);
    for (const change of [() => pr.thread('Add a greeting.', { by: 'bob' }), () => repo.push('main', { 'README.md': 'Theirs\n' })]) {
      await session.reaches(READY);
      change();
      session = await ship.after(session);
    }
    await session.reaches(READY);
    assert.deepEqual(agent.tasks, ['feedback', 'resolve']);
    await session.says(/^\*\*Ready to merge[^]*3 sessions/);
    assert.equal(tracking(pr).length, 1);
    pr.comment('bot:unfollow');
    await stands(world, pr, 'unfollowed');
    await until('the comment drops the follow', () => !tracking(pr)[0].body.includes('Following'));
  });

  scenario('a label follows', async (world) => {
    const pr = world.repo.openPr({ ci: 'pass' });
    pr.label('bot:follow');
    await (await world.ship.session(pr)).reaches(READY);
    await stands(world, pr, 'watching');
  });

  scenario('a reverted fix is not made again', async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { files: FIXED });
    const first = await ship.follow(pr);
    await first.reaches(READY);
    pr.push({ ...BROKEN, 'mine.txt': 'By hand.\n' });
    assert.match((await (await ship.after(first)).diagnosed('fix-reverted')).detail, /alice took out/);
    assert.equal(agent.runs.length, 1);
  });

  scenario("a rule keeps Dependabot's updates green, and leaves it its rebase", async ({ repo, agent, ship, github, until }) => {
    const pr = repo.openPr({ files: { 'README.md': 'Bumped\n' }, ...DEPENDABOT });
    repo.push('main', { 'README.md': 'Theirs\n', 'ship.yml': 'follow:\n  - author: dependabot[bot]\n' });
    agent.on('fix', { files: FIXED });
    const pushes = github.count('git-push');
    const first = await ship.session(pr);
    await until('it waits for the bot', async () => /dependabot to rebase/.test((await first.why()).detail));
    assert.equal(github.count('git-push'), pushes);

    const rebase = (files) => {
      const [sha] = repo.bare.commit([{ ref: 'refs/heads/scratch', parent: repo.head(), files, message: 'Bump', ...DEPENDABOT }]);
      repo.git('update-ref', '-d', 'refs/heads/scratch');
      repo.moveBranch(pr.branch, sha, DEPENDABOT.by, 'force_push');
    };
    rebase(BROKEN);
    await first.reaches(READY);
    rebase({ ...BROKEN, 'version.txt': '2\n' });
    await (await ship.after(first)).reaches(READY);
    assert.deepEqual(agent.tasks, ['fix', 'fix']);
    assert.equal(github.count('git-push'), pushes + 2);
  });
});

series('following by polling', { settings, serve: { listen: true } }, (scenario) => {
  scenario("a person's push stops the agent", pushStopsTheAgent);

  scenario("a rule takes a writer's label, and no one else's", { files: { 'ship.yml': 'follow: {label: keep}\n' } }, async (world) => {
    const { repo, ship, db, until } = world;
    const [old, triaged, forked] = [repo.openPr({ draft: true }), repo.openPr({ by: 'rita' }), repo.openPr({ by: 'rita', fork: true })];
    triaged.label('keep', { by: 'rita' });
    forked.label('keep');
    old.label('keep');
    await db.rows('SELECT ship_watch(0, ARRAY[$1])', repo.fullName);
    const session = await ship.session(old);
    await until('it waits for the author', async () => /marks the draft/.test((await session.why()).detail));
    assert.ok(old.draft);
    await until('all are judged', async () => !(await db.value(`SELECT count(*)::int FROM ship_internal.chores WHERE kind = 'enlist'`)));
    assert.deepEqual(await db.rows('SELECT pr_number FROM ship_intents WHERE repo = $1', repo.name), [{ pr_number: old.number }]);
  });

  scenario("a mission's own pull request goes on as that mission", { files: { 'ship.yml': 'follow: {requested: true}\n' } }, async (world) => {
    const { repo, agent, ship } = world;
    const issue = repo.openIssue();
    agent.on('builder', ADDS_A_LINE);
    const first = await ship.mission(issue);
    await first.reaches(READY);
    await stands(world, repo.pulls[0], 'watching');
    repo.pulls[0].thread('Say it twice.', { by: 'bob' });
    await (await ship.after(first)).reaches(READY);
    assert.deepEqual(agent.tasks, [...PIPELINE, 'feedback', 'review', 'qa']);
    assert.deepEqual([tracking(issue).length, tracking(repo.pulls[0]).length], [1, 0]);
  });

  scenario('the API and the command line', async ({ repo, ship, db }) => {
    const pr = repo.openPr();
    const headers = { authorization: `Bearer ${await db.value(`SELECT ship_create_token('follower', 'operator')`)}` };
    const call = async (method, path) => (await fetch(`${ship.processes[0].url}/v1/follows${path}`, { method, headers })).json();
    const path = `/${encodeURIComponent(pr.ref)}`;
    assert.equal((await call('PUT', path)).follow.ref, pr.ref);
    assert.ok((await call('GET', '')).items.some(({ ref }) => ref === pr.ref));
    assert.equal((await ship.cli(['unfollow', pr.url])).stdout, `ship no longer follows ${pr.ref}.\n`);
    assert.equal((await call('DELETE', path)).outcome, 'unchanged');
    assert.match((await ship.cli(['follow', pr.ref])).stdout, /^ship follows/);
    assert.equal((await call('DELETE', path)).follow.standing, 'unfollowed');
  });
});

scenario('ship run --follow works alone until the merge', { settings }, async ({ repo, agent, ship }) => {
  const pr = repo.openPr();
  agent.on('fix', { files: FIXED });
  const command = ship.spawn(['run', '--follow', pr.ref]);
  const first = await ship.session(pr);
  await first.reaches(READY);
  pr.push(BROKEN);
  await (await ship.after(first)).reaches(READY);
  pr.merge();
  const { code, stdout } = await command.exited;
  assert.equal(code, 0);
  assert.match(stdout, /Took it up again[^]*The follow has ended: merged/);
  assert.match(tracking(pr)[0].body, /^\*\*Merged/);
});
