// A database that 0.1.0 left, under today's library and runner. tests/upgrade/record.mjs made it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { timestamp } from '../github/model/values.mjs';
import { evidence, observedProblems } from './harness/audit.mjs';
import { createDatabase, createEmptyDatabase } from './harness/database.mjs';
import { FIXED, READY, createWorld, until } from './harness/index.mjs';
import { ADDS_A_LINE } from './harness/mission.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: ROOT });
const psql = (db, ...args) => run('psql', '-Xq', '-v', 'ON_ERROR_STOP=1', ...args, db.url);

async function contents(db) {
  const rows = `SELECT query_to_xml(format('SELECT r::text FROM %s r ORDER BY 1', oid::regclass), false, false, '')::text
                FROM pg_class WHERE relkind = 'r' AND oid IN (SELECT unnest(extconfig) FROM pg_extension) ORDER BY relname`;
  return db.rows(rows);
}

/** Gives the stand-in the commits, pull requests and tickets of the stored live sessions. */
async function restoreRepository({ db, repo }) {
  repo.id = Number(await db.value(`SELECT github_id FROM ship_internal.repos WHERE repo = 'widgets'`));
  repo.git('fetch', '-q', join(ROOT, 'tests/upgrade/0.1.0.bundle'), '+refs/heads/*:refs/heads/*');
  const branches = repo.git('branch', '--format=%(refname:short)').split('\n');
  for (const branch of branches) repo.notePush(branch, 'alice');
  for (const push of repo.activity) push.at = timestamp(Date.now() - 3_600_000);
  for (let number = 1; number <= 10; number++) {
    const branch = branches.find((name) => (number === 5 ? !/^(main|change-)/.test(name) : name === `change-${number}`));
    if (branch) repo.openPr({ branch });
    else repo.openIssue();
  }
}

test('a 0.1.0 database waits unharmed for its upgrade, and then its sessions go on', async (t) => {
  const db = await createDatabase();
  const world = await createWorld(db);
  const { repo, agent, ship } = world;
  t.after(() => world.close().then(() => db.drop()));
  const story = (error) => evidence(world).then((text) => assert.fail(`${error.message}\n${text}`));

  await psql(db, '-v', 'age=2 min', '-c', 'DROP EXTENSION ship', '-1', '-f', 'tests/upgrade/load.sql');
  const stored = await contents(db);
  const warning = new RegExp(`WARNING: +this database has ship 0.1.0.*\\n.*\\n.*ALTER EXTENSION ship UPDATE.*\\n.*"${db.name}"`);
  await until('the worker says what to run', () => warning.test(readFileSync(join(process.env.SHIP_CLUSTER, 'log'), 'utf8')));
  for (const command of [['serve'], ['doctor'], ['why', 'acme/widgets#1']]) {
    const { code, stdout, stderr } = await ship.cli(command);
    assert.notEqual(code, 0, command[0]);
    assert.match(stdout + stderr, /ALTER EXTENSION ship UPDATE/);
  }
  assert.deepEqual(await contents(db), stored);

  await restoreRepository(world);
  await db.rows('ALTER EXTENSION ship UPDATE');
  const leases = 'SELECT count(lease)::int FROM ship_continuations';
  await until('the worker takes back the old leases', async () => (await db.value(leases)) === 0, 10_000);

  agent.on('builder', { files: FIXED, ...ADDS_A_LINE });
  const pending = await db.value(`SELECT key FROM ship_internal.artifacts a JOIN ship_intents i ON i.id = a.intent_id
                                  WHERE a.kind = 'bundle' AND i.repo = 'widgets' AND i.pr_number = 7`);
  const sessions = await Promise.all([1, 2, 3, 4, 6, 7, 8, 9, 10].map((number) => ship.session(repo.issue(number))));
  const [, , dear, built, planned] = sessions;
  assert.deepEqual(
    (await Promise.all([dear, built, planned].map((session) => session.why()))).map((why) => why.diagnosis),
    ['spend-ceiling', 'checkpoint', 'checkpoint'],
  );
  await db.set({ max_spend_usd: 1000, max_daily_spend_usd: 1_000_000 });
  await ship.serve({ app: true, webhooks: true });
  await Promise.all([dear, built, planned].map((session) => session.resume()));
  await Promise.all(sessions.map((session) => session.reaches(READY))).catch(story);
  assert.equal(repo.pull(7).head, pending, 'the commit that was paid for is the one pushed');
  assert.ok(!agent.tasks.includes('plan'), 'no mission starts over');
  await world.close();
  assert.deepEqual(observedProblems(world), []);

  await db.set({ suspended: 'on' });
  const copy = await createEmptyDatabase();
  t.after(() => copy.drop());
  await copy.set({ suspended: 'on' });
  const { stdout: backup } = await promisify(execFile)('pg_dump', [db.url], { maxBuffer: 2 ** 26 });
  const restoring = psql(copy);
  restoring.child.stdin.end(backup);
  await restoring;
  assert.deepEqual(await contents(copy), await contents(db));
});
