// How a job ends: by really running its steps, or in one of the shapes that Actions is known to give.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { holds, interpolate } from './expressions.mjs';
import { GIT_ENV } from './git.mjs';

const STEP_TIMEOUT_MS = 60_000;
const TEST_STEP = 'Run the tests';

const stamped = (text) => text.replace(/^(?!$(?![^]))/gm, `${new Date().toISOString().slice(0, -1)}0000Z `);

// The runner colours a script's lines. A scripted outcome ran no script, so its log shows none.
const coloured = (script) => script.trimEnd().replace(/^.*$/gm, '\x1b[36;1m$&\x1b[0m\n').replaceAll('\n\n', '\n');

const stepLog = (command, output, code, { ran = false } = {}) =>
  `##[group]Run ${command.split('\n')[0]}\n${ran ? coloured(command) : ''}` +
  'shell: /usr/bin/bash -e {0}\n##[endgroup]\n' +
  (output && `${output.trimEnd()}\n`) +
  (code ? `##[error]Process completed with exit code ${code}.\n` : '');

function ending(conclusion, steps, { log = '', annotation } = {}) {
  return {
    conclusion,
    steps: [['Set up job', 'success'], ...steps, ['Complete job', 'success']].map(([name, result]) => ({
      name,
      status: 'completed',
      conclusion: result,
    })),
    log: `\uFEFF${stamped(`Current runner version: '2.335.1'\n${log}Cleaning up orphan processes\n`)}`,
    annotations: annotation ? [annotation] : [],
  };
}

function unstarted(conclusion, annotation) {
  return { conclusion, steps: [], log: null, annotations: annotation ? [annotation] : [] };
}

function failed(output, step = TEST_STEP) {
  const annotation = 'Process completed with exit code 1.';
  return ending('failure', [[step, 'failure']], { log: stepLog('sh test.sh', output, 1), annotation });
}

function cancelled(annotation) {
  const log = `${stepLog('sh test.sh', '', 0)}##[error]The operation was canceled.\n`;
  return ending('cancelled', [[TEST_STEP, 'cancelled']], { log, annotation });
}

const SCRIPTED = {
  pass: () => ending('success', [[TEST_STEP, 'success']], { log: stepLog('sh test.sh', 'ok', 0) }),
  fail: () => failed('not ok 1 - widgets are counted\nAssertionError: expected 3 widgets, found 2'),
  skipped: () => unstarted('skipped'),
  no_runner: () => unstarted('cancelled'),
  billing: () =>
    unstarted(
      'failure',
      'The job was not started because recent account payments have failed or your spending limit needs to be increased.',
    ),
  lost_runner: () => ({
    ...unstarted('failure', 'The hosted runner lost communication with the server.'),
    steps: [
      { name: 'Set up job', status: 'completed', conclusion: 'success' },
      { name: TEST_STEP, status: 'in_progress', conclusion: null },
    ],
  }),
  cancelled: () => cancelled('The run was canceled by @alice.'),
  superseded: () => cancelled("Canceling since a higher priority waiting request for 'ci' exists"),
  timed_out: () => cancelled('The job has exceeded the maximum execution time of 15m0s'),
  summary: (others) =>
    others.every((job) => ['success', 'skipped'].includes(job.conclusion))
      ? SCRIPTED.pass()
      : failed('A required job did not succeed.', 'Check the results of the other jobs'),
};

export function scriptedEnding(outcome, otherJobs) {
  if (outcome.fail !== undefined) return failed(outcome.fail);
  if (!SCRIPTED[outcome]) throw new Error(`no such CI outcome: ${JSON.stringify(outcome)}`);
  return SCRIPTED[outcome](otherJobs);
}

function shell(script, cwd, env) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...GIT_ENV, ...env }, timeout: STEP_TIMEOUT_MS, maxBuffer: 2 ** 28 };
    execFile('sh', ['-ec', `exec 2>&1\n${script}`], options, (error, output) => {
      resolve({ output, code: error ? Number(error.code) || 1 : 0 });
    });
  });
}

/** Runs a job's steps in a fresh copy of `tree`. Any action but the checkout does nothing. */
export async function realEnding(definition, { repo, tree, sha, attempt }, context) {
  const folder = await mkdtemp(join(repo.github.dir, 'job-'));
  const env = { CI: 'true', HOME: folder, GITHUB_SHA: sha, GITHUB_RUN_ATTEMPT: attempt };
  const checkout = `git -C '${repo.bare.path}' archive '${tree}' | tar -x`;
  const steps = [];
  let log = '';
  let exit = 0;
  for (const step of definition.steps ?? []) {
    const run = step.run && interpolate(step.run, context);
    const title = step.name ? interpolate(step.name, context) : `Run ${run ?? step.uses}`;
    if (!holds(step.if, { ...context, results: exit ? ['failure'] : [] })) {
      steps.push([title, 'skipped']);
      continue;
    }
    const script = run ?? (step.uses.startsWith('actions/checkout') ? checkout : '');
    const within = run && (step['working-directory'] ?? definition.defaults?.run?.['working-directory']);
    const { output, code } = await shell(script, join(folder, within ?? ''), env);
    const counts = code && step['continue-on-error'] !== true;
    log += stepLog(run ?? step.uses, output, code, { ran: run !== undefined });
    steps.push([title, counts ? 'failure' : 'success']);
    if (counts) exit = code;
  }
  await rm(folder, { recursive: true, force: true });
  const annotation = exit ? `Process completed with exit code ${exit}.` : undefined;
  return ending(exit ? 'failure' : 'success', steps, { log, annotation });
}
