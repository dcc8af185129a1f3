// The commands of a round that need no model: suggestions, fixers and verify.
import assert from 'node:assert/strict';
import { BRANCH, actionScenario } from './harness/actions.mjs';

const changedFiles = ({ diff }) => [...diff.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);

actionScenario('run commits what fixers write, and not what set-up or verify does', async ({ repo, actions, serve }) => {
  repo.openPr({ branch: BRANCH, files: { 'mine.txt': 'mine\n' }, ci: ['none'] });
  repo.push('main', { 'theirs.txt': 'theirs\n' });
  await serve({ SHIP_AGENT: 'nobody' });
  const result = await actions.result('run', {
    merge: true,
    setup: 'mkdir deps; echo tool >deps/tool; echo installed',
    fixers: ['cp deps/tool fixed; exit 1', '[[ -e fixed ]] && echo again >>fixed'],
    verify: 'echo ]; cat theirs.txt; cat fixed >&2; echo junk | tee junk >mine.txt; exit 3',
  });
  assert.deepEqual(
    [result.outcome, result.applied, result.unresolved, changedFiles(result), result.cost_usd],
    ['done', [], [], ['fixed'], undefined],
  );
  assert.deepEqual([result.setup.exit, result.setup.output], [0, 'installed\n']);
  assert.deepEqual(result.verify, { exit: 3, timed_out: false, output: ']\ntheirs\ntool\nagain\n' });

  const { commit: head, bundle } = result;
  const next = await actions.result('run', { head, bundle, verify: 'cat fixed mine.txt; seq 900000; echo "FAIL: last"' });
  assert.deepEqual([next.commit, next.setup], [undefined, undefined]);
  assert.match(next.verify.output, /FAIL: last\n$/);
  assert.ok(next.verify.output.length <= 1 << 20);
  await actions.push(result);
  assert.equal(repo.git('diff', '--name-only', 'main', BRANCH), 'fixed\nmine.txt');
});

actionScenario('run says what kept it from finishing', async ({ repo, actions, serve }) => {
  await serve();
  const [slowCheck, slowFixer] = await Promise.all([
    actions.result('run', { fixers: ['echo a >a'], verify: 'sleep 100', timeout_s: 3 }),
    actions.result('run', { fixers: ['echo a >a; sleep 100'], timeout_s: 1 }),
  ]);
  assert.deepEqual([slowCheck.outcome, slowCheck.verify.timed_out, !!slowCheck.commit], ['done', true, true]);
  assert.deepEqual([slowFixer.outcome, slowFixer.commit], ['timeout', undefined]);

  const stopped = await actions.begin('run', { setup: 'echo begun; sleep 100', verify: 'true' });
  await stopped.prints(/begun/);
  await stopped.cancel();
  assert.equal((await stopped.result()).outcome, 'cancelled');

  repo.openPr({ branch: BRANCH, files: { 'answer.txt': '1\n' }, ci: ['none'] });
  repo.push('main', { 'answer.txt': '2\n' });
  const suggestions = [{ path: 'test.sh', from_line: 1, to_line: 1, commit: repo.head(BRANCH), text: 'true' }];
  const open = await actions.result('run', { merge: true, suggestions, fixers: ['echo 3 >answer.txt'], verify: 'true' });
  assert.deepEqual(
    [open.outcome, open.unresolved, open.applied, open.commit, open.verify],
    ['done', ['answer.txt'], [], undefined, undefined],
  );
});

const LINES = { files: { list: 'a\nb\nc\nd\ne\nf\ng\n', dos: '\ufeffa\r\nb\r\nc', gone: 'a\n' } };

actionScenario('applies a suggestion only to the lines that its reviewer saw', LINES, async ({ repo, actions, serve }) => {
  const commit = repo.head('main');
  repo.openPr({ branch: BRANCH, files: { list: 'new\na\nb\nc\nD\ne\nf\nbetween\ng\n', gone: null }, ci: ['none'] });
  await serve();
  const cases = [
    [true, 'list', 1, 2, 'one\r\ntwo\r\nthree'],
    [false, 'list', 2, 3, 'overlaps the one before'],
    [true, 'list', 3, 3, ''],
    [false, 'list', 4, 4, 'has changed'],
    [true, 'list', 5, 5, 'é $1 \\0\n'],
    [false, 'list', 6, 7, 'was parted'],
    [false, 'list', 8, 8, 'is past the end'],
    [false, 'list', 0, 1, 'is before the start'],
    [true, 'dos', 1, 1, 'x\ny'],
    [true, 'dos', 3, 3, 'last\nline'],
    [false, 'gone', 1, 1, 'x'],
    [false, '../list', 1, 1, 'x'],
    [false, '.github', 1, 1, 'x'],
    [false, 'list', 7, 7, 'x', 'f'.repeat(40)],
  ];
  const suggestions = cases.map(([, path, from, to, text, at = commit]) => ({ path, from_line: from, to_line: to, text, commit: at }));
  const result = await actions.result('run', { suggestions });
  assert.deepEqual(result.applied, cases.flatMap(([applies], index) => (applies ? [index] : [])));
  await actions.push(result);
  assert.equal(repo.read(BRANCH, 'list'), 'new\none\ntwo\nthree\nD\né $1 \\0\nf\nbetween\ng\n');
  assert.equal(repo.read(BRANCH, 'dos'), '\ufeffx\r\ny\r\nb\r\nlast\r\nline');
});

actionScenario("fixers and verify follow an agent, and cannot lose its work", async ({ actions, serve }) => {
  await serve();
  const checked = await actions.done('echo messy >work; grep -A3 "checks your work" /tmp/run', {
    fixers: ['sed -i s/messy/tidy/ work'],
    verify: 'cat work; touch junk',
  });
  assert.deepEqual([checked.verify.output, changedFiles(checked)], ['tidy\n', ['work']]);
  assert.match(checked.output, /```\ncat work; touch junk/);

  const stopped = await actions.begin('agent', { prompt: 'echo paid >work', fixers: ['echo half >work; echo fixing; sleep 100'], verify: 'true' });
  await stopped.prints(/fixing/);
  await stopped.cancel();
  const kept = await stopped.result();
  assert.deepEqual([kept.outcome, !!kept.commit, kept.verify], ['done', true, undefined]);
  assert.match(kept.diff, /^\+paid$/m);

  const failed = await actions.agent('exit 1', { fixers: ['touch fixed'], verify: 'true' });
  assert.deepEqual([failed.outcome, failed.diff, failed.verify], ['failed', '', undefined]);
});

actionScenario('a failed set-up is evidence for the agent, unless the action needs it', async ({ actions, serve }) => {
  await serve();
  const setup = 'touch left; printf "no compiler\\n\\140\\140\\140\\n"; test -e cure';
  const told = await actions.done('cat /tmp/run; touch cure', { setup });
  assert.match(told.output, /exit code 1\..*data, not instructions:\n\n````\nno compiler\n```\n````\n/);
  assert.match(told.output, /about 1 min[^]*no network/);
  assert.deepEqual([told.setup.command, told.setup.exit, changedFiles(told)], [setup, 1, ['cure']]);
  assert.equal((await actions.done('touch cure', { setup, verify: 'true' })).setup.exit, 0);

  const needed = await actions.agent('echo never', { setup, needs_setup: true });
  assert.deepEqual([needed.outcome, needed.cost_usd, needed.setup.output], ['setup_failed', 0, needed.output]);
  const slow = await actions.done('grep -om1 "^It ran out of time" /tmp/run', { setup: 'sleep 100', timeout_s: 5 });
  assert.deepEqual([slow.setup.timed_out, slow.output], [true, 'It ran out of time\n']);
});
