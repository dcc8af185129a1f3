// Usage: DATABASE_URL=... SHIP_BIN=... node tests/demo/play.mjs [--mission]
// Plays one job from start to finish. ship, PostgreSQL, git, the sandbox and the tests are real.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Database } from '../e2e/harness/database.mjs';
import { createWorld } from '../e2e/harness/world.mjs';
import { mission, pullRequest } from './stories.mjs';

const OWNER = 'stand-in';
const WATCH_MS = 300;

// The stand-in answers at once, so the demo's own connections need not wait as they would for GitHub.
const HURRY = 'poll_interval=500ms check_grace=1s retry_delay=200ms comment_delay=200ms';
const ENV = { PGOPTIONS: HURRY.replace(/\S+/g, '-c ship.$&') };

/** Each play has a repository of its own, since the last one's stand-in is gone. */
async function freshRepositoryName(db) {
  await db.rows(
    "SELECT ship_abort(id) FROM ship_intents WHERE owner = $1 AND status IN ('active', 'paused')",
    OWNER,
  );
  const earlier = await db.value(
    'SELECT count(DISTINCT repo)::int FROM ship_intents WHERE owner = $1',
    OWNER,
  );
  return `${OWNER}/shop${earlier ? `-${earlier + 1}` : ''}`;
}

/** Plays the person: releases a checkpoint, and gives up on anything else that needs one. */
async function attend({ db, ship }, run, subject) {
  const stuck = 'SELECT diagnosis FROM ship_stuck WHERE ref = $1';
  while (run.running) {
    const diagnosis = await db.value(stuck, subject.ref);
    await sleep(WATCH_MS);
    if (diagnosis === 'checkpoint') {
      console.log(`\nThe demo reads the plan for you, and runs: ship resume ${subject.ref}\n`);
      await ship.cli(['resume', subject.ref], { env: ENV });
    } else if (diagnosis && diagnosis !== 'no-runner') {
      await run.stop();
    }
  }
}

async function shepherd(world, subject) {
  const run = world.ship.spawn(['run', subject.url], { env: ENV });
  run.child.stdout.pipe(process.stdout);
  run.child.stderr.pipe(process.stderr);
  await attend(world, run, subject);
  return run.code ?? 1;
}

async function showOutcome({ db, ship }, subject) {
  const session = await ship.session(subject);
  const { status, tracking_comment_id: id } = await session.row();
  const comment = subject.comments.find((candidate) => candidate.id === Number(id));
  if (comment)
    console.log(
      `\nship's comment on ${subject.ref}:\n\n${comment.body.replace(/\s*<(sub|!--).*/g, '').replace(/^/gm, '  | ')}`,
    );
  console.log(`\nFinal status:     ${status}`);
  console.log(`Open psql:        psql '${db.url}'`);
  console.log(`  and try:        SELECT * FROM ship_why(ship_id('${subject.ref}'));`);
}

async function showConsole({ ship }) {
  const runner = await ship.serve({ listen: true, env: ENV });
  const { stdout, stderr } = await ship.cli(['console', '--url', runner.url]);
  console.log(`Console:          ${(stdout || stderr).trim()}`);
  if (!process.stdout.isTTY) {
    console.log('                  (it closes now; on a terminal it stays up)');
    return;
  }
  console.log('\nThe console stays up until you press Ctrl-C.');
  await Promise.race([once(process, 'SIGINT'), runner.exited]);
}

const { values } = parseArgs({ options: { mission: { type: 'boolean' } } });
const story = values.mission ? mission : pullRequest;
if (!process.env.DATABASE_URL) throw new Error('DATABASE_URL is not set. `make run` sets it.');

let interrupted = false;
process.on('SIGINT', () => {
  interrupted = true;
});

const db = new Database(process.env.DATABASE_URL);
const world = await createWorld(db, {
  repo: await freshRepositoryName(db),
  files: story.files,
  github: { validate: false },
});
try {
  const subject = story.stage(world);
  await world.repo.ci.idle();
  console.log('A demo: GitHub is a stand-in on this machine, and the agent and its costs are scripted.');
  console.log('For a real pull request: make run PR=<url>\n');
  console.log(`alice has opened ${subject.ref}, "${subject.title}".\n${story.scene}\n`);
  process.exitCode = await shepherd(world, subject);
  if (!interrupted) {
    await showOutcome(world, subject);
    await showConsole(world);
  }
} finally {
  await world.close();
  await db.close();
}
