// The pull requests of `make bench-rounds`, and the least that each one needs.
import { createHash } from 'node:crypto';

/** How often each part of a story is drawn, in percent. */
const MIX = {
  check: { green: 25, bug: 25, 'hard bug': 15, 'CI-only bug': 5, flake: 10, 'repaired base': 10, formatting: 10 },
  base: { still: 40, moved: 25, 'moved, strict': 15, conflict: 20 },
  thread: { none: 60, remark: 30, suggestion: 10 },
};

function draw(part, key) {
  let roll = createHash('sha256').update(`${key} ${part}`).digest().readUInt32BE() % 100;
  return Object.entries(MIX[part]).find(([, share]) => (roll -= share) < 0)[0];
}

const needsNothing = ({ check, base, thread }) =>
  check === 'green' && thread === 'none' && ['still', 'moved'].includes(base);

export function stories(seed, count) {
  const drawn = [];
  for (let n = 0; drawn.length < count; n++) {
    const story = Object.fromEntries(Object.keys(MIX).map((part) => [part, draw(part, `${seed} ${n}`)]));
    if (story.check === 'repaired base' && story.base === 'still') story.base = 'moved';
    if (!needsNothing(story)) drawn.push(story);
  }
  return drawn;
}

/**
 * Every story needs a push or a re-run, and one is enough. A bug, a conflict or a remark needs an agent, and one
 * run can do them all. A hard bug needs a second run, because the first attempt at it is wrong.
 */
export function floorOf({ check, base, thread }) {
  const needsAgent = check.endsWith('bug') || base === 'conflict' || thread === 'remark';
  return { runs: 1, waits: 1, agents: Number(needsAgent) + Number(check === 'hard bug') };
}
