// Plays sessions into every state that an upgrade must carry, and stores the database and the repository.
// Copy it into a built checkout of the release, and run: scripts/cluster with node tests/upgrade/record.mjs FOLDER
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

// The stand-in counts its ids from the clock, and the loader must be able to tell them from times.
const clock = Date.now;
Date.now = () => 5e9;
await import('../github/model/values.mjs');
Date.now = clock;
const { BROKEN, FIXED, READY, createDatabase, createWorld, until } = await import('../e2e/harness/index.mjs');
const { ADDS_A_LINE, checkpoints, holdsAfter, rejects } = await import('../e2e/harness/mission.mjs');
const { listen } = await import('../github/loopback.mjs');

async function playEndings({ github, agent, ship }) {
  const repo = github.createRepo('acme/gadgets');
  const waiting = async (deadline) => {
    const session = await ship.start(repo.openPr({ ci: 'hold' }), deadline);
    await session.diagnosed('waiting');
    return session;
  };
  const handsOver = async (pr, blocker) => (await ship.start(pr)).reaches('human_took_over', blocker);

  agent.on('fix', { files: { 'fixed.txt': 'Fixed.\n' } });
  agent.on('feedback', ADDS_A_LINE);
  const reviewed = repo.openPr({ ci: ['lost_runner', 'fail'] });
  reviewed.thread('Please greet people.');
  await (await ship.start(reviewed)).reaches(READY);

  for (const [end, status] of [
    [({ subject }) => subject.merge(), 'merged_externally'],
    [({ subject }) => subject.close(), 'pr_closed'],
    [({ subject }) => subject.comment('@ship abort'), 'aborted_by_user'],
    [({ subject }) => subject.push({ 'mine.txt': 'Mine.\n' }, { by: 'bob' }), 'human_took_over'],
  ]) {
    const session = await waiting();
    end(session);
    await session.reaches(status);
  }
  await (await waiting('3 seconds')).reaches('deadline_exceeded');

  agent.on('fix', ADDS_A_LINE);
  await handsOver(repo.openPr({ files: BROKEN }), 'flake-cap');
  agent.on('fix', { exit: 1 });
  await handsOver(repo.openPr({ files: BROKEN }), 'unrecoverable-error');
  agent.on('fix', { result: { outcome: 'needs_decision', summary: 'A queue and a stack both fit.' } });
  await handsOver(repo.openPr({ files: BROKEN }), 'design-discussion-needed');
  agent.on('resolve', ADDS_A_LINE);
  const conflicting = repo.openPr({ files: { 'README.md': 'Ours\n' } });
  repo.push('main', { 'README.md': 'Theirs\n' });
  await handsOver(conflicting, 'merge-conflict-needs-human');
  github.deny('actions', 'read');
  await handsOver(repo.openPr({ ci: 'lost_runner' }), 'permission-denied');
  github.deny('actions', 'write');

  agent.on('review', rejects('It is too short.'), {});
  await (await ship.mission(repo.openIssue(), { autoMerge: true })).reaches('auto_merged');

  const capped = github.createRepo('acme/capped', { 'ship.yml': 'limits:\n  maxIterations: 1\n' });
  agent.on('fix', ADDS_A_LINE);
  await handsOver(capped.openPr({ files: BROKEN }), 'iteration-cap');
}

/** tests/e2e/upgrade.test.mjs knows these by their numbers. */
async function playLive({ github, repo, agent, ship, db }) {
  const commanded = repo.openPr({ ci: 'hold' });
  commanded.comment('bot:ship');
  await (await ship.session(commanded)).diagnosed('waiting');

  const paused = await ship.start(repo.openPr({ ci: 'hold' }));
  await paused.diagnosed('waiting');
  await paused.stop();

  agent.on('fix', { ...ADDS_A_LINE, cost: 500 });
  const dear = await ship.start(repo.openPr({ files: BROKEN }));
  await dear.diagnosed('spend-ceiling');
  await dear.instruct('The answer is 42.');

  await holdsAfter(await ship.mission(repo.openIssue(), checkpoints('builder')), 'builder');
  github.pause(({ body }) => /Write the greeting/.test(body?.body));
  await holdsAfter(await ship.mission(repo.openIssue(), checkpoints('planner')), 'planner');

  agent.on('fix', { files: FIXED }, { hold: true });
  const push = github.pause('git-push');
  await ship.start(repo.openPr({ files: BROKEN }));
  await push.reached;

  const launched = agent.runs.length;
  await ship.start(repo.openPr({ ci: { fail: 'not ok 1 - apples are ripe' } }));
  await agent.launched(launched + 1);
  const { id } = await ship.start(repo.openPr({ ci: { fail: 'not ok 1 - pears are ripe' } }));
  await until('an agent is queued', () => db.value('SELECT heavy FROM ship_continuations WHERE intent_id = $1', id));
}

async function leaveTasks({ github, repo, ship, db }, runner) {
  const lookUp = github.pause('repos/get-collaborator-permission-level');
  repo.pull(2).comment('@ship resume');
  await lookUp.reached;
  runner.freeze();
  const { id } = await ship.start(repo.openPr());
  const holder = await db.pool.connect();
  await holder.query('BEGIN; SELECT FROM ship_continuations FOR UPDATE');
  await db.rows('SELECT ship_internal.wake_soon($1)', [id]);
  await holder.query('ROLLBACK');
  holder.release();
}

function dump(db) {
  const text = execFileSync('pg_dump', ['--data-only', '--rows-per-insert=1000', db.url], { maxBuffer: 2 ** 26 }).toString();
  const rows = text.replace(/^(\\(un)?restrict |SET |SELECT pg_catalog.set_config|-- Dumped ).*\n/gm, '');
  return `-- Taken at ${Date.now()}\n${rows.replaceAll(`'${hostname()}`, "'runner")}`;
}

const folder = resolve(process.argv[2]);
const db = await createDatabase();
const world = await createWorld(db);
const chat = await listen((request, response) => response.writeHead(503).end());
try {
  await db.rows(`SELECT ship_create_token('dashboard'), ship_create_token('gone', 'operator'), ship_revoke_token('gone')`);
  const env = { SHIP_MAX_AGENTS: 1, SHIP_NOTIFY_URL: chat.origin };
  const runner = await world.ship.serve({ app: true, webhooks: true, env });
  world.agent.on('build', ADDS_A_LINE);
  await playEndings(world);
  await playLive(world);
  await leaveTasks(world, runner);
  writeFileSync(`${folder}/0.1.0.sql.gz`, gzipSync(dump(db), { level: 9 }));
  world.repo.git('bundle', 'create', `${folder}/0.1.0.bundle`, '--branches');
  await runner.kill();
} finally {
  await Promise.all([world.close(), chat.close()]);
  await db.drop();
}
