// What the scenarios about missions share.
import assert from 'node:assert/strict';
import { until } from './until.mjs';

export const PIPELINE = ['plan', 'build', 'review', 'qa'];

/** A builder's step that makes a new commit every time. */
export const ADDS_A_LINE = {
  sh: 'echo Hello >>greeting.txt',
};

export const rejects = (problem) => ({
  result: {
    outcome: 'request_changes',
    summary: 'Not yet.',
    findings: [{ file: 'greeting.txt', problem }],
  },
});

export const fails = (evidence) => ({
  result: {
    outcome: 'fail',
    summary: 'It does not work.',
    checks: [{ criterion: 'greeting.txt holds a greeting', passed: false, evidence }],
  },
});

export const checkpoints = (...roles) => ({
  agents: Object.fromEntries(roles.map((role) => [role, { checkpoint: true }])),
});

/** Starts a runner, and a mission on a new ticket. `scripts` maps a task or role to its steps. */
export async function startMission({ repo, agent, ship }, { options, scripts, serve, issue } = {}) {
  for (const [name, steps] of Object.entries({ builder: ADDS_A_LINE, ...scripts }))
    agent.on(name, ...[steps].flat());
  const ticket = repo.openIssue(issue);
  const runner = await ship.serve(serve);
  return { ticket, runner, mission: await ship.mission(ticket, options) };
}

export async function holdsAfter(mission, role) {
  const row = await mission.reaches('paused');
  assert.equal(row.hold_role, role, row.detail);
  return row;
}

/** Waits for a comment of ship's that matches. */
export function posted(subject, pattern) {
  return until(`ship posts ${pattern}`, () => subject.shipComments.find(({ body }) => pattern.test(body)));
}

/** The instructions that a run was told to act on. */
export function newInstructions(run) {
  return [...run.prompt.matchAll(/^## A new instruction.*\n\n(.*)$/gm)].map(([, text]) => text);
}
