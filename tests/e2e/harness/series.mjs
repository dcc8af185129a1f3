// Scenarios that take turns on one database and one runner, each with a repository of its own.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { audit, evidence } from './audit.mjs';
import { createDatabase } from './database.mjs';
import { until } from './until.mjs';
import { createWorld } from './world.mjs';

/** `define` gets a function like `scenario`, whose only option is `files`. The runner is already serving. */
export function series(title, { settings, serve, files: commonFiles }, define) {
  let world;

  async function play(t, files, body) {
    if (!world) {
      world = await createWorld(await createDatabase(settings));
      await world.ship.serve(serve);
    }
    const { db, github, agent } = world;
    const repo = github.createRepo(`acme/project-${github.repos.length}`, { ...commonFiles, ...files });
    agent.forget();
    try {
      await body({ ...world, repo, until, t });
    } catch (error) {
      throw new Error(`${error.message}\n${await evidence(world)}`, { cause: error });
    } finally {
      await db.rows(`SELECT ship_abort(id) FROM ship_intents WHERE status IN ('active', 'paused')`);
      for (const pr of repo.pulls.filter(({ state }) => state === 'open')) pr.close();
    }
  }

  describe(title, () => {
    define((name, ...rest) => it(name, (t) => play(t, rest.at(-2)?.files, rest.at(-1))));
    after(async () => {
      try {
        await world?.close();
        if (world) assert.deepEqual(await audit(world), []);
      } finally {
        await world?.db.drop();
      }
    });
  });
}

/** Moves a pull request and its CI into the past, since GitHub's clock counts whole seconds. */
export function backdate(pr, hours = 2) {
  const then = `${new Date(Date.now() - hours * 3_600_000).toISOString().slice(0, 19)}Z`;
  pr.createdAt = then;
  for (const run of pr.runs) Object.assign(run, { createdAt: then, startedAt: then, updatedAt: then });
  for (const push of pr.repo.activity.filter(({ branch }) => branch === pr.branch)) push.at = then;
  return pr;
}
