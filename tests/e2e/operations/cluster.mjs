// Clusters of a test's own, for tests that stop, copy or misconfigure PostgreSQL.
import { execFile } from 'node:child_process';
import { mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const run = promisify(execFile);

const SCRIPT = fileURLToPath(new URL('../../../scripts/cluster', import.meta.url));

export class Cluster {
  /** Settings are `name=value`. */
  static async start(...settings) {
    const cluster = await Cluster.#inNewFolder();
    await cluster.restart('fsync=off', ...settings);
    return cluster;
  }

  static async #inNewFolder() {
    const cluster = new Cluster();
    cluster.dir = await mkdtemp(join(tmpdir(), 'ship-cluster.'));
    cluster.host = join(cluster.dir, 'socket');
    return cluster;
  }

  async startStandby(...settings) {
    const standby = await Cluster.#inNewFolder();
    await run(SCRIPT, ['standby', standby.dir, this.dir, ...settings]);
    return standby;
  }

  restart(...settings) {
    return run(SCRIPT, ['start', this.dir, ...settings]);
  }

  crash() {
    return run(SCRIPT, ['stop', this.dir, 'immediate']);
  }

  promote() {
    return run(SCRIPT, ['ctl', this.dir, 'promote']);
  }

  destroy() {
    return run(SCRIPT, ['destroy', this.dir]);
  }

  log() {
    return readFile(join(this.dir, 'log'), 'utf8');
  }

  url(database) {
    return `postgresql:///${database}?host=${this.host}&user=postgres`;
  }

  sql(database, ...statements) {
    return psql(this.url(database), ...statements);
  }

  async install(database) {
    await this.sql('postgres', `CREATE DATABASE ${database}`);
    await this.sql(database, 'CREATE EXTENSION ship');
  }

  /** The pid of the database's worker, or 0. */
  async worker(database) {
    const query = `SELECT pid FROM pg_stat_activity
                   WHERE backend_type = 'ship worker' AND datname = '${database}'`;
    return Number(await this.sql('postgres', query));
  }
}

/** Runs each statement in a transaction of its own, and returns what they print. */
export async function psql(url, ...statements) {
  const commands = statements.flatMap((statement) => ['-c', statement]);
  const { stdout } = await run('psql', ['-XqAt', '-v', 'ON_ERROR_STOP=1', url, ...commands]);
  return stdout.trim();
}
