// A short chaos run. `make chaos` is the long one, and also holds takeovers to their times.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chaos } from '../chaos/chaos.mjs';

test('every story ends as it should, with each write made once, through 60 faults', async () => {
  const { problems } = await chaos({ seed: process.env.SEED || '1', count: 60 });
  assert.equal(problems.join('\n'), '');
});
