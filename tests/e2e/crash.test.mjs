// The runner is killed at each kind of write: once just before GitHub applies it, and once just after.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Stage } from '../chaos/stage.mjs';
import { WRITE_KINDS, isAbout, kindOf } from '../chaos/writes.mjs';

const CRASHES = {
  fix: ['comment', 'push'],
  rerun: ['comment edit', 're-run'],
  review: ['reply', 'resolve', 'review request'],
  commands: ['label removal', 'post'],
  queue: ['enqueue'],
  mission: ['open PR', 'dispatch', 'mark ready', 'merge'],
};

async function crashAtEachWrite(when) {
  const stage = await Stage.open({ seed: when, runners: 2 });
  const killed = [];
  stage.github.hook(async (request, phase) => {
    const kind = kindOf(request);
    const play = stage.plays.find(({ repo }) => isAbout(repo, request));
    if (phase !== when || !CRASHES[play?.name]?.includes(kind) || killed.includes(kind)) return undefined;
    killed.push(kind);
    await stage.fleet.kill(stage.fleet.senderOf(request));
    return { drop: true };
  });
  await Promise.all(Object.keys(CRASHES).map((name) => stage.play(name)));
  assert.equal((await stage.close()).join('\n'), '');
  assert.deepEqual(killed.sort(), [...WRITE_KINDS].sort());
}

describe('each kind of write happens exactly once', { concurrency: true }, () => {
  for (const when of ['before', 'after']) test(`when its runner is killed just ${when} it`, () => crashAtEachWrite(when));
});
