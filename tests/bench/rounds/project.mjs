// Turns a story into a repository with a pull request, and plays the agent that works on it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../e2e/harness/files.mjs';
import { STARTER } from '../../github/index.mjs';

/** `machine` is a folder that CI sees and the sandbox does not. */
const project = (machine) => ({
  '.github/workflows/ci.yml': `${STARTER['.github/workflows/ci.yml']}      - run: sh style.sh --check\n`,
  'ship.yml': 'autofix: sh style.sh\n',
  'style.sh': `[ "$1" = --check ] || exec sed -i 's/ *$//' feature.txt
if grep -q ' $' feature.txt; then echo 'feature.txt:1:1: error: trailing space'; exit 1; fi
`,
  'test.sh': `fail() { echo "not ok 1 - $1"; echo "AssertionError: $2"; exit 1; }
[ ! -e ${machine}/busy ] || fail 'events arrive' 'the events came out of order'
[ "$(cat library.txt)" = sound ] || fail 'the library loads' 'the library is unsound'
[ "$(cat answer.txt)" = 42 ] || fail 'the answer is right' 'the answer is wrong'
[ ! -e ${machine}/abroad ] || [ "$(cat zone.txt)" = any ] || fail 'dates parse' 'the zone is assumed'
echo 'ok 1 - all is well'
`,
  'feature.txt': 'Nothing yet.\n',
  'library.txt': 'sound\n',
  'name.txt': 'old\n',
  'shared.txt': 'first\n',
  'zone.txt': 'any\n',
});

const FAULTS = {
  bug: { 'answer.txt': '41\n' },
  'hard bug': { 'answer.txt': '41\n' },
  'CI-only bug': { 'zone.txt': 'UTC\n' },
  formatting: { 'feature.txt': 'A feature.  \n' },
};
const THREADS = { remark: 'Please pick a clearer name.', suggestion: '```suggestion\nclear\n```' };

/** The pull request's first run of CI is over before the base moves and the review comes. */
export async function openStory({ github, dir }, name, { check, base, thread }) {
  const machine = join(dir, 'machines', name);
  writeFiles(machine, { abroad: '' });
  const unsound = check === 'repaired base' && { 'library.txt': 'unsound\n' };
  const repo = github.createRepo(`acme/${name}`, { ...project(machine), ...unsound });
  repo.protect({ checks: ['test'], strict: base === 'moved, strict' });
  await repo.ci.idle();

  if (check === 'flake') writeFiles(machine, { busy: '' });
  const files = { 'feature.txt': 'A feature.\n', 'name.txt': 'vague\n', 'shared.txt': 'ours\n', ...FAULTS[check] };
  const pr = repo.openPr({ branch: name, files });
  await repo.ci.idle();
  rmSync(join(machine, 'busy'), { force: true });

  const moved = { 'library.txt': 'sound\n', [base === 'conflict' ? 'shared.txt' : 'other.txt']: 'theirs\n' };
  if (base !== 'still') repo.push('main', moved);
  if (thread !== 'none') pr.thread(THREADS[thread], { path: 'name.txt' });
  await repo.ci.idle();
  return pr;
}

/** It does what its prompt shows to be needed, and nothing else. No change of its own mends a flake or the base. */
export function agentFor({ check }) {
  let guessesWrong = check === 'hard bug';
  return ({ args, prompt }) => {
    const files = {};
    if (args.merge) files['shared.txt'] = 'ours and theirs\n';
    if (args.threads.length > 0) files['name.txt'] = 'clear\n';
    if (prompt.includes('the zone is assumed')) files['zone.txt'] = 'any\n';
    if (prompt.includes('trailing space')) files['feature.txt'] = 'A feature.\n';
    if (prompt.includes('the answer is wrong')) {
      files['answer.txt'] = guessesWrong ? '43\n' : '42\n';
      guessesWrong = false;
    }
    return { files, result: { outside_pr: Object.keys(files).length === 0 } };
  };
}
