// Every status and blocker of the runbook, with what ship_why and the tracking comment say about it.
import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY, scenario } from './harness/index.mjs';

const HANDED_OVER = /^\*\*Handed over to you\.\*\*/;

/** Checks the row, ship_why and the one tracking comment of a session that ends. */
async function ends(session, { status, blocker = null, detail, headline }) {
  const row = await session.reaches(status, blocker);
  const why = await session.diagnosed(status === 'human_took_over' ? blocker : status, detail);
  const comment = await session.says(headline);
  assert.ok(row.terminated_at && why.next_step);
  assert.match(comment, detail);
  assert.equal(session.subject.shipComments.length, 1);
  assert.equal(
    await session.db.value('SELECT count(*)::int FROM ship_continuations WHERE intent_id = $1', session.id),
    0,
  );
}

const handsOver = (session, blocker, detail) =>
  ends(session, { status: 'human_took_over', blocker, detail, headline: HANDED_OVER });

async function waitingOnCi({ repo, ship }) {
  const pr = repo.openPr({ ci: 'hold' });
  await ship.serve();
  const session = await ship.start(pr);
  await session.diagnosed('waiting', /Waiting for checks: test/);
  return { pr, session };
}

scenario('active: says what it waits for, at no cost, and then ends ready', async (world) => {
  const { pr, session } = await waitingOnCi(world);
  const comment = await session.says(/^\*\*Nothing for you to do\.\*\*[^]*Waiting for checks/);
  for (const field of ['Next action', 'Rounds:\\*\\* 0', 'Spend:\\*\\* \\$0.00', 'Deadline'])
    assert.match(comment, new RegExp(field));
  const { length } = await session.iterations();
  await session.probed(3);
  assert.equal((await session.iterations()).length, length);

  pr.runs[0].finish();
  await ends(session, { status: READY, detail: /is ready/, headline: /^\*\*Ready to merge\.\*\* Merge/ });
  assert.deepEqual([pr.merged, pr.reviews, (await session.row()).rounds], [false, [], 0]);
});

scenario('paused: does nothing about a failure until it is resumed', async (world) => {
  const { pr, session } = await waitingOnCi(world);
  assert.equal(await session.stop(), 'paused');
  pr.runs[0].finish('fail');
  await session.diagnosed('paused');
  await session.says(/^\*\*Paused\.\*\*.*resume/);
  await session.probed();
  assert.deepEqual(world.agent.tasks, []);

  world.agent.on('fix', { files: { 'count.txt': '3\n' } });
  assert.equal(await session.resume(), 'active');
  await session.reaches(READY);
  assert.deepEqual(world.agent.tasks, ['fix']);
});

scenario('merged_externally', async (world) => {
  const { pr, session } = await waitingOnCi(world);
  pr.merge();
  await ends(session, { status: 'merged_externally', detail: /was merged/, headline: /^\*\*Merged\.\*\*/ });
});

scenario('pr_closed, even while paused', async (world) => {
  const { pr, session } = await waitingOnCi(world);
  await session.stop();
  pr.close();
  await ends(session, { status: 'pr_closed', detail: /was closed/, headline: /^\*\*Closed\.\*\*/ });
});

scenario('deadline_exceeded with no runner up, and the next runner edits the comment', async (world) => {
  const runner = await world.ship.serve();
  const session = await world.ship.start(world.repo.openPr({ ci: 'hold' }), '3 seconds');
  await session.says(/Deadline/);
  await runner.stop();
  await session.reaches('deadline_exceeded');
  await world.ship.serve();
  await ends(session, {
    status: 'deadline_exceeded',
    detail: /deadline passed/,
    headline: /^\*\*Out of time\.\*\*/,
  });
});

scenario('stopped-by-user: still paused at the deadline', async ({ repo, ship }) => {
  const session = await ship.start(repo.openPr(), '1 second');
  await session.stop();
  await ship.serve();
  await ends(session, {
    status: 'deadline_exceeded',
    blocker: 'stopped-by-user',
    detail: /was paused/,
    headline: /^\*\*Out of time/,
  });
});

scenario(
  'aborted_by_user: the comment edit is the only write',
  async ({ github, repo, agent, ship, until }) => {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { files: FIXED, hold: true });
    await ship.serve();
    const session = await ship.start(pr);
    const run = await agent.launched();
    await session.diagnosed('working', /fix/);
    await session.says(/An agent is fixing/);
    const { length } = github.writes;

    await session.abort();
    await until('the agent is ended', () => run.killed, 2000);
    await ends(session, {
      status: 'aborted_by_user',
      blocker: 'stopped-by-user',
      detail: /Aborted by postgres/,
      headline: /^\*\*Aborted\.\*\*/,
    });
    assert.deepEqual(
      github.writes.slice(length).map((write) => write.operation),
      ['issues/update-comment'],
    );
  },
);

scenario(
  "manual-push-detected: a person's commit is kept, and the agent's is dropped",
  async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    let theirs;
    agent.on('fix', () => {
      theirs = pr.push({ 'notes.txt': 'Mine now.\n' }, { by: 'bob' });
      return { files: FIXED };
    });
    await ship.serve();
    await handsOver(await ship.start(pr), 'manual-push-detected', /bob pushed/);
    assert.equal(pr.head, theirs);
  },
);

scenario('iteration-cap', { settings: { max_ship_iterations: 2 } }, async ({ repo, agent, ship }) => {
  const failures = ['apples', 'pears', 'plums'].map((fruit) => ({ fail: `not ok 1 - ${fruit} are ripe` }));
  agent.on('fix', () => ({ files: { 'try.txt': `${agent.runs.length}\n` } }));
  await ship.serve();
  await handsOver(await ship.start(repo.openPr({ ci: failures })), 'iteration-cap', /2 working rounds/);
  assert.equal(agent.runs.length, 2);
});

scenario('flake-cap: one signature, however often it is tried', async ({ db, repo, agent, ship }) => {
  agent.on('fix', () => ({ files: { 'try.txt': `${agent.runs.length}\n` } }));
  await ship.serve();
  const session = await ship.start(repo.openPr({ files: BROKEN }));
  await handsOver(session, 'flake-cap', /test fails the same way .* after 3 attempts/);
  const ledger = 'SELECT attempts FROM ship_fix_attempts WHERE intent_id = $1 AND last_seen_at < now()';
  assert.deepEqual(await db.rows(ledger, session.id), [{ attempts: 3 }]);
  const fixes = (await session.iterations()).filter(({ kind }) => kind === 'fix');
  assert.deepEqual(
    fixes.map((fix) => [fix.verdict_json.kind, Number(fix.cost_usd), fix.finished_at > fix.started_at]),
    Array(3).fill(['sent_back', 0.25, true]),
  );
  assert.deepEqual([agent.runs.length, Number((await session.row()).spent_usd)], [3, 0.75]);
});

scenario('merge-conflict-needs-human: markers are never pushed', async ({ github, repo, agent, ship }) => {
  const pr = repo.openPr({ files: { 'README.md': 'Ours\n' } });
  repo.push('main', { 'README.md': 'Theirs\n' });
  agent.on('resolve', { files: { 'unrelated.txt': 'Not a resolution.\n' } });
  await ship.serve();
  await handsOver(await ship.start(pr), 'merge-conflict-needs-human', /README\.md/);
  assert.equal(github.count('git-push'), 0);
});

scenario('permission-denied: a refused push', async ({ github, repo, agent, ship }) => {
  github.deny('contents', 'read');
  agent.on('fix', { files: FIXED });
  await ship.serve();
  await handsOver(await ship.start(repo.openPr({ files: BROKEN })), 'permission-denied', /contents|denied/i);
});

scenario('permission-denied: a refused re-run names the permission', async ({ github, repo, ship }) => {
  github.deny('actions', 'read');
  await ship.serve();
  await handsOver(await ship.start(repo.openPr({ ci: 'lost_runner' })), 'permission-denied', /actions/);
});

scenario(
  'unrecoverable-error: failed runs keep their output, diff and cost',
  async ({ db, github, repo, agent, ship }) => {
    agent.on('fix', { files: { 'half.txt': 'Half done.\n' }, sh: 'echo the tool broke', exit: 1, cost: 0.5 });
    await ship.serve();
    const session = await ship.start(repo.openPr({ files: BROKEN }));
    await handsOver(session, 'unrecoverable-error', /3 failed runs/);
    const kept = (kind) => db.value('SELECT body FROM ship_internal.artifacts WHERE kind = $1 ORDER BY iteration_n DESC', kind);
    assert.match(await kept('output'), /the tool broke/);
    assert.match(await kept('diff'), /\+Half done\./);
    assert.deepEqual([github.count('git-push'), Number((await session.row()).spent_usd)], [0, 1.5]);
  },
);

scenario(
  'unrecoverable-error: a forbidden base is refused',
  { settings: { forbidden_target_branches: 'release/*' } },
  async ({ repo, ship }) => {
    repo.push('release/1', { 'version.txt': '1\n' });
    await ship.serve();
    const forbidden = await ship.start(repo.openPr({ files: BROKEN, base: 'release/1' }));
    await handsOver(forbidden, 'unrecoverable-error', /release\/1 is forbidden/);
  },
);

scenario('unrecoverable-error: no such pull request or repository', async ({ ship }) => {
  await ship.serve();
  const sessions = [
    await ship.start({ ref: 'acme/widgets#99' }),
    await ship.start({ ref: 'acme/nothing#1' }),
  ];
  for (const session of sessions) await session.diagnosed('unrecoverable-error', /99|nothing/);
});

scenario('design-discussion-needed', async ({ github, repo, agent, ship }) => {
  const pr = repo.openPr();
  pr.thread('Should this be a queue or a stack?');
  agent.on('feedback', {
    files: FIXED,
    result: { outcome: 'needs_decision', summary: 'A queue and a stack both fit.' },
  });
  await ship.serve();
  await handsOver(await ship.start(pr), 'design-discussion-needed', /A queue and a stack both fit/);
  assert.deepEqual([github.count('git-push'), pr.threads[0].resolved], [0, false]);
});

scenario('no-runner and runner-lost, until a runner comes', async ({ db, repo, agent, ship }) => {
  agent.on('fix', { hold: true }, { files: FIXED });
  const session = await ship.start(repo.openPr({ files: BROKEN }));
  assert.match((await session.diagnosed('no-runner')).next_step, /ship serve/);
  assert.equal(await db.value('SELECT count(*)::int FROM ship_stuck'), 1);

  const runner = await ship.serve();
  await agent.launched();
  assert.equal(await db.value('SELECT count(*)::int FROM ship_stuck'), 0);
  await runner.kill();
  await session.diagnosed('runner-lost');
  await ship.serve();
  await session.reaches(READY);
});
