// Trouble that must cost no session and no paid run.
import assert from 'node:assert/strict';
import { scenario, BROKEN, FIXED, READY } from './harness/index.mjs';
import { series } from './harness/series.mjs';

scenario('a forged notification stops nothing', async ({ db, repo, agent, ship, until }) => {
  agent.on('fix', { files: FIXED, hold: true });
  const runner = await ship.serve();
  const session = await ship.start(repo.openPr({ files: BROKEN }));
  const run = await agent.launched(1);
  const leaseEnd = () => db.value('SELECT lease_until::text FROM ship_continuations');
  const before = await leaseEnd();
  await db.rows(`SELECT pg_notify('ship_gate', 'github:acme'), pg_notify('ship_cancel', lease::text) FROM ship_continuations`);
  await until('the lease is confirmed', async () => (await leaseEnd()) !== before);
  run.release();
  await session.reaches(READY);
  assert.equal(agent.runs.length, 1);
  assert.doesNotMatch(runner.log, /holds back/);
});

scenario('a list that is down hides no command in another', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ ci: 'hold' });
  github.fault(({ path }) => path.includes('/widgets/pulls/comments'), { status: 502, times: Infinity });
  await ship.serve();
  const session = await ship.start(pr);
  pr.comment('@ship stop');
  await session.reaches('paused');
  assert.ok(github.requests.some(({ status }) => status === 502));
});

series("a bot's push during a run", {}, (play) => {
  for (const [name, { files, baseMoves, runs }] of Object.entries({
    'keeps the work': { files: { 'format.txt': 'Formatted.\n' }, runs: 1 },
    'keeps the work and its merge of the base': { files: { 'format.txt': 'Formatted.\n' }, baseMoves: true, runs: 1 },
    'voids work that it conflicts with': { files: { 'answer.txt': '40\n', 'format.txt': 'Formatted.\n' }, runs: 2 },
  })) {
    play(name, async ({ repo, agent, ship }) => {
      agent.on('fix', { files: FIXED, hold: true }, { files: FIXED });
      const pr = repo.openPr({ files: BROKEN });
      if (baseMoves) repo.push('main', { 'news.txt': 'News.\n' });
      const session = await ship.start(pr);
      const run = await agent.launched(1);
      const formatted = pr.push(files, { by: 'formatter[bot]' });
      run.release();
      await session.reaches(READY);
      assert.equal(agent.runs.length, runs);
      assert.ok(repo.bare.isAncestor(formatted, pr.head) && repo.bare.isAncestor(repo.head('main'), pr.head));
      assert.equal(repo.read(pr.branch, 'format.txt'), 'Formatted.\n');
    });
  }
});
