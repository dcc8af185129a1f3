// The checks that follow every scenario must be able to fail.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { READY, audit, createDatabase, createWorld } from './harness/index.mjs';

test('the audit finds a changed decision, a wrong total and a token at the log host', async (t) => {
  const db = await createDatabase();
  const world = await createWorld(db);
  t.after(() => world.close().then(() => db.drop()));
  await world.ship.serve();
  await (await world.ship.start(world.repo.openPr({ ci: 'pass' }))).reaches(READY);
  assert.deepEqual(await audit(world), []);

  await db.rows(
    `UPDATE ship_iterations SET verdict_json = verdict_json || '{"kind": "behind"}' WHERE verdict_json->>'kind' = 'ready'`,
  );
  await db.rows('UPDATE ship_intents SET spent_usd = 1');
  await fetch(world.github.logHost.origin, { headers: { authorization: 'Bearer dummy' } });
  assert.match((await audit(world)).join('\n'), /^ship_replay differs.*\nspent_usd is 1.*\na token was sent/);
});
