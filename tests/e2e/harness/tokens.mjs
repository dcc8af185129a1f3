import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

/** Goes by what grep lists, since it also fails on trash that a runner deletes meanwhile. */
export function assertNoToken(folder, { token }) {
  const header = Buffer.from(`x-access-token:${token}`).toString('base64');
  const { stdout } = spawnSync('grep', ['-rlF', '-e', token, '-e', header, folder], { encoding: 'utf8' });
  assert.equal(stdout, '');
}
