// A URL of another host never becomes a session on this host's repository of the same name.
import assert from 'node:assert/strict';
import { Api } from './harness/api.mjs';
import { scenario, READY } from './harness/index.mjs';

scenario('a URL of another host is refused through every way in', async ({ github, repo, ship, db }) => {
  const [stray, right] = [repo.openPr({ ci: 'pass' }), repo.openPr({ ci: 'pass' })];
  const elsewhere = (pr) => `https://WWW.Git.Example.com:443${new URL(pr.url).pathname}`;
  const bothHosts = new RegExp(`on git\\.example\\.com, but ship works on ${new URL(right.url).host}`);
  const refusesCommand = async (...args) => {
    const { code, stderr } = await ship.cli(args);
    assert.notEqual(code, 0);
    assert.match(stderr, bothHosts);
  };

  await refusesCommand('run', elsewhere(right));
  await refusesCommand('run', '--dry-run', elsewhere(right));
  assert.equal(github.requests.length, 0);

  // No runner has said where GitHub is, so this one waits for the first.
  const early = await db.value('SELECT ship_start($1)', elsewhere(stray));
  await assert.rejects(db.value('SELECT ship_start($1)', stray.url), /ship works on git\.example\.com/);
  const runner = await ship.serve({ listen: true });
  assert.match(await db.value('SELECT detail FROM ship_why($1)', early), bothHosts);

  await db.value('SELECT ship_start($1)', right.url);
  for (const call of ['ship_start', 'ship_id']) await assert.rejects(db.value(`SELECT ${call}($1)`, elsewhere(right)), bothHosts);
  await refusesCommand('abort', elsewhere(right));
  const api = await Api.open(runner, db);
  const reply = await api.call('POST', '/v1/sessions', { ref: elsewhere(right) });
  assert.equal(reply.status, 400);
  assert.match(JSON.stringify(reply.body), bothHosts);

  const session = await ship.session(right);
  await session.reaches(READY);
  await session.says(/ready/i);
  assert.equal(stray.comments.length, 0);
  await runner.stop();
  await assert.rejects(db.value('SELECT ship_mission($1)', elsewhere(repo.openIssue({ title: 'A ticket' }))), bothHosts);
});
