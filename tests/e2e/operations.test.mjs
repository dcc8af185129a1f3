// Backups, failover and poolers, with sessions under way.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { BROKEN, Database, FIXED, READY, Session, scenario, until } from './harness/index.mjs';
import { Cluster, psql, run } from './operations/cluster.mjs';

const primary = await Cluster.start();
after(() => primary.destroy());
const own = { cluster: { PGHOST: primary.host } };

function connect(t, url) {
  const db = new Database(url);
  t.after(() => db.close());
  return db;
}

/** Every row of every table, and the state of every sequence. */
async function contents(db) {
  const relations = await db.rows(
    `SELECT oid::regclass::text AS name, relkind FROM pg_class WHERE relkind IN ('r', 'S')
     AND relnamespace IN ('public'::regnamespace, 'ship_internal'::regnamespace)`,
  );
  const found = {};
  for (const { name, relkind } of relations) {
    const row = relkind === 'S' ? '(last_value, is_called)' : 'r';
    found[name] = await db.value(`SELECT array_agg(${row}::text ORDER BY ${row}::text) FROM ${name} r`);
  }
  return found;
}

const RESTORES = {
  plain: (file, url) => run('psql', ['-Xq', '-v', 'ON_ERROR_STOP=1', '-f', file, url]),
  custom: (file, url) => run('pg_restore', ['--exit-on-error', '--jobs=2', '-d', url, file]),
};

for (const [format, restore] of Object.entries(RESTORES)) {
  scenario(`a ${format} dump brings back every row, and sessions go on`, own, async ({ repo, agent, ship, db, dir, t }) => {
    const pr = repo.openPr({ files: BROKEN, ci: ['real', 'hold'] });
    agent.on('fix', { files: FIXED, cost: 0.25 });
    const runner = await ship.serve();
    const session = await ship.start(pr);
    await until('the fix is pushed', () => pr.runs.length === 2);
    await runner.stop();
    const worker = await primary.worker(db.name);
    await db.set({ suspended: true });
    await until('the old worker has left', async () => (await primary.worker(db.name)) !== worker);

    const file = join(dir, 'dump');
    await run('pg_dump', [`--format=${format}`, '-f', file, db.url]);
    await primary.sql('postgres', `CREATE DATABASE ${format}`, `ALTER DATABASE ${format} SET ship.suspended = on`);
    await restore(file, primary.url(format));
    const copy = connect(t, primary.url(format));
    assert.deepEqual(await contents(copy), await contents(db));

    await primary.sql('postgres', `ALTER DATABASE ${format} RESET ALL`, `ALTER DATABASE ${format} SET ship.check_grace = '300ms'`);
    pr.runs.find((ci) => ci.status !== 'completed').finish('real');
    ship.spawn(['serve'], { env: { DATABASE_URL: copy.url } });
    await new Session(copy, session.id, pr).reaches(READY);
    assert.equal(agent.runs.length, 1);
    assert.equal(pr.shipComments.length, 1);
  });
}

test('timers wait for a restore to finish, and then fire', async () => {
  await primary.install('restoring');
  const loader = spawn('psql', ['-Xq', primary.url('restoring')]);
  loader.stdin.write('COPY ship_fix_attempts FROM stdin;\n\\.\n');
  assert.match(String(await once(loader.stderr, 'data')), /timers wait/);
  const status = await primary.sql('restoring', "SELECT ship_start('acme/widgets#1', '50 ms')", 'SELECT pg_sleep(0.5)', 'SELECT status FROM ship_intents');
  loader.stdin.end();
  assert.match(status, /active$/);
  const ended = async () => (await primary.sql('restoring', 'SELECT status FROM ship_intents')) === 'deadline_exceeded';
  await until('the deadline fires', ended, 10_000);
});

async function startPooler(t, mode) {
  const dir = await mkdtemp(join(tmpdir(), 'ship-pooler.'));
  await chmod(dir, 0o777);
  const settings = join(dir, 'pgbouncer.ini');
  await writeFile(join(dir, 'users'), '"postgres" ""\n');
  await writeFile(
    settings,
    `[databases]\n* = host=${primary.host}\n[pgbouncer]\npool_mode = ${mode}\nlisten_port = 5432\n` +
      `unix_socket_dir = ${dir}\nauth_type = trust\nauth_file = ${dir}/users\n`,
  );
  const user = process.getuid() === 0 ? ['--user=postgres'] : [];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const pooler = spawn('pgbouncer', [...user, settings], { env, stdio: 'ignore' });
  t.after(async () => {
    pooler.kill('SIGQUIT');
    await rm(dir, { recursive: true });
  });
  const url = (database) => `postgresql:///${database}?host=${dir}&user=postgres`;
  await until('pgbouncer answers', () => psql(url('postgres'), 'SELECT 1').catch(() => false));
  return url;
}

scenario('SQL callers work through a transaction pooler, and a runner refuses one', own, async ({ repo, ship, db, t }) => {
  const pooled = (await startPooler(t, 'transaction'))(db.name);
  const { code, stderr } = await ship.cli(['serve'], { env: { DATABASE_URL: pooled } });
  assert.notEqual(code, 0);
  assert.match(stderr, /transaction pooler/);

  const pr = repo.openPr({ files: FIXED });
  const caller = connect(t, pooled);
  const session = new Session(caller, await caller.value('SELECT ship_start($1)', pr.ref), pr);
  await session.diagnosed('no-runner');
  await ship.serve();
  await session.reaches(READY);
});

scenario('a runner refuses an extension of another version, and names both', async ({ ship, db }) => {
  const { stdout } = await ship.cli(['--version']);
  const version = stdout.trim().split(' ')[1];
  const refusal = await db.value('SELECT ship_register($1)', { version: '99.0.0', name: 'newer' }).catch((error) => `${error.message} ${error.detail}`);
  assert.ok(refusal.includes('99.0.0') && refusal.includes(version), refusal);

  await db.rows("UPDATE pg_extension SET extversion = '0.0.1' WHERE extname = 'ship'");
  const { code, stderr } = await ship.cli(['serve']);
  assert.notEqual(code, 0);
  assert.ok(stderr.includes('0.0.1') && stderr.includes(version), stderr);
});

scenario('a runner says so when the database has no ship', async ({ ship, db }) => {
  const { code, stderr } = await ship.cli(['serve'], { env: { DATABASE_URL: db.adminUrl } });
  assert.notEqual(code, 0);
  assert.match(stderr, /CREATE EXTENSION ship/);
});

scenario('a runner follows a synchronous standby that is promoted mid-session', own, async ({ repo, agent, ship, github, db, t }) => {
  const standby = await primary.startStandby();
  t.after(() => standby.destroy());
  await primary.restart('synchronous_standby_names=*');
  const replica = connect(t, standby.url(db.name));

  const pr = repo.openPr({ files: BROKEN });
  agent.on('fix', { files: FIXED, cost: 0.25 });
  const push = github.pause('git-push', { after: true });
  await ship.serve({ env: { DATABASE_URL: `host=${standby.host},${primary.host} user=postgres dbname=${db.name}` } });
  const { id } = await ship.start(pr);
  await push.reached;

  const session = new Session(replica, id, pr);
  await until('the standby shows the spend', async () => Number((await session.row())?.spent_usd) === 0.25);
  const views = await replica.rows("SELECT viewname FROM pg_views WHERE schemaname = 'public'");
  assert.ok(views.length >= 8);
  for (const { viewname } of views) await replica.rows(`TABLE ${viewname}`);
  assert.notEqual((await session.why()).diagnosis, 'no-runner');

  await primary.crash();
  await standby.promote();
  push.release();
  await session.reaches(READY);
  assert.equal(agent.runs.length, 1);
  assert.equal(github.writes.filter(({ operation }) => operation === 'git-push').length, 1);
  assert.equal(pr.shipComments.length, 1);
  assert.ok(await standby.worker(db.name));

  // The harness checks and drops its database on the old primary.
  await ship.close();
  await primary.restart('synchronous_standby_names=');
});
