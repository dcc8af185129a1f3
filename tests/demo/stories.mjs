// The two jobs that the demo plays. Each sets the scene on GitHub, and scripts the agent.

const cart = (body) => `# Usage: sh total.sh PRICE COUNT [PERCENT_OFF]\n${body}\n`;
const expects = (args, total, name) => `check '${name}' ${total} "$(sh total.sh ${args})"\n`;

const TESTS = `check() {
  if [ "$2" = "$3" ]; then echo "ok - $1"; else echo "not ok - $1: expected $2, got $3"; exit 1; fi
}
${expects('250 4', 1000, 'adds up a cart')}`;

const DISCOUNT_TESTS = TESTS + expects('250 4 10', 900, 'takes a discount off');
const DISCOUNT = cart('echo $(($1 * $2 * (100 - ${3:-0}) / 100))');
const README = '# Shop\n\ntotal.sh prices a cart.\n';
const DOCUMENTED = `${README}Its third argument is a discount, in percent.\n`;

const PROJECT = {
  'answer.txt': null,
  'README.md': README,
  'total.sh': cart('echo $(($1 * $2))'),
  'test.sh': TESTS,
};

export const pullRequest = {
  files: PROJECT,
  scene: 'Its test really fails, main has moved on, and bob has left a review thread.',
  stage({ repo, agent }) {
    repo.protect({ checks: ['test'], strict: true, resolveThreads: true });
    const files = { 'total.sh': cart('echo $(($1 * $2 - ${3:-0}))'), 'test.sh': DISCOUNT_TESTS };
    const pr = repo.openPr({ title: 'Add discounts', branch: 'discounts', files });
    const thread = pr.thread('Please mention the discount in the README.', { path: 'total.sh', line: 2 });
    repo.push('main', { 'CHANGELOG.md': '# Changes\n' }, { message: 'Start a changelog' });
    agent.on('fix', {
      files: { 'total.sh': DISCOUNT, 'README.md': DOCUMENTED },
      sh: 'sh test.sh',
      result: {
        summary: 'The discount is a percentage, not an amount. The README describes it now.',
        commit_message: 'Take the discount as a percentage',
        replies: [{ thread: thread.id, fixed: true, body: 'The README describes it now.' }],
      },
    });
    return pr;
  },
};

const CRITERION = '10% off 4 items at 250 comes to 900';

export const mission = {
  files: { ...PROJECT, 'ship.yml': 'version: 1\nagents:\n  planner:\n    checkpoint: true\n' },
  scene: 'ship.yml holds the mission after its plan, and the reviewer will ask for one change.',
  stage({ repo, agent }) {
    const plan = '1. Give total.sh a third argument.\n2. Test it.';
    agent.on('plan', {
      result: { summary: 'Add a percentage to total.sh, with a test.', plan, acceptance: [CRITERION] },
    });
    agent.on(
      'build',
      {
        files: { 'total.sh': DISCOUNT, 'test.sh': DISCOUNT_TESTS },
        result: { summary: 'Added the discount and its test.' },
      },
      { files: { 'README.md': DOCUMENTED }, result: { summary: 'Described the discount in the README.' } },
    );
    const findings = [{ file: 'README.md', problem: 'It does not mention the new argument.' }];
    agent.on(
      'review',
      { result: { outcome: 'request_changes', summary: 'The README is out of date.', findings } },
      {},
    );
    const checks = [{ criterion: CRITERION, passed: true, evidence: 'sh total.sh 250 4 10 printed 900' }];
    agent.on('qa', { sh: '[ "$(sh total.sh 250 4 10)" = 900 ]', result: { checks } });
    return repo.openIssue({
      title: 'Add discounts',
      body: `A cart takes a discount in percent: ${CRITERION}.`,
    });
  },
};
