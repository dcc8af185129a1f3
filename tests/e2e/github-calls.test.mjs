// The runner's reads and merges, as single actions.
import assert from 'node:assert/strict';
import { STARTER } from '../github/index.mjs';
import { actionScenario } from './harness/actions.mjs';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(`Number ${index}`));
const names = (items) => items.map((item) => item.name ?? item.context);
const checksOf = ({ commit }) => names(commit.statusCheckRollup.contexts.nodes);

actionScenario('a probe reads every page of what people wrote, up to its bound', async ({ repo, actions, serve }) => {
  const pr = repo.openPr({ ci: 'pass' });
  const ticket = repo.openIssue();
  const [open, resolved] = [pr.thread('Why?'), pr.thread('How?')];
  resolved.resolve();
  for (const thread of [open, resolved]) times(60, (body) => thread.reply(body, { by: 'rita' }));
  for (const issue of [pr, ticket]) times(101, (body) => issue.comment(body));
  ticket.comments[100].edit('Corrected', { by: 'bob' });
  await serve();

  const args = { pr: pr.number, ticket: ticket.number, people: { logins: ['bob', 'rita'] } };
  const { pullRequest, issue, people, errors } = await actions.result('recheck', args);
  const lists = [pullRequest.comments, pullRequest.reviews, issue.comments];
  lists.push(...pullRequest.reviewThreads.nodes.map((thread) => thread.comments));
  assert.deepEqual(
    lists.map(({ nodes, pageInfo }) => `${nodes.length}${pageInfo.hasNextPage ? '+' : ''}`),
    ['101', '122', '101', '61', '50+'],
  );
  const { body, author, editor } = issue.comments.nodes[100];
  assert.deepEqual([body, author.login, editor.login], ['Corrected', 'alice', 'bob']);
  assert.deepEqual([people, errors], [{ bob: 'write', rita: 'read' }, []]);

  times(10_000, (text) => ticket.comment(text));
  const { comments } = (await actions.result('probe', { ticket: ticket.number })).issue;
  assert.deepEqual([comments.nodes.length, comments.pageInfo.hasNextPage], [10_100, true]);
});

actionScenario('a survey tells what the repository usually runs', async ({ github, repo, actions, serve }) => {
  const earlier = repo.openPr({ ci: 'pass' });
  repo.ci.status(earlier.head, 'jenkins', 'success');
  earlier.react('+1', { by: 'chatgpt-codex-connector[bot]' });
  const files = { '.github/workflows/binary.yml': '\0', '.github/workflows/folder/nested.yml': 'on: push\n' };
  const pr = repo.openPr({ files, ci: ['pass', 'pass'] });
  repo.ci.status(pr.head, 'buildkite', 'pending');
  pr.push({ '.github/workflows/binary.yml': '\0\0' });
  repo.ci.disabled.add('ci.yml');
  await serve();

  const survey = async (more) =>
    (await actions.result('inspect', { survey: { head: pr.head, base: repo.head(), ...more } })).survey;
  const seen = await survey({ pr: pr.number });
  const ci = { name: 'ci.yml', text: STARTER['.github/workflows/ci.yml'] };
  assert.deepEqual([seen.head_workflows, seen.base_workflows], [[{ name: 'binary.yml', text: null }, ci], [ci]]);
  assert.deepEqual(seen.states, [{ path: '.github/workflows/ci.yml', state: 'disabled_manually' }]);
  assert.ok(seen.root.includes('test.sh'));
  assert.deepEqual(checksOf(seen.recent[0].commits.nodes[0]), ['test', 'jenkins']);
  assert.equal(seen.recent[0].reactions.nodes[0].user.login, 'chatgpt-codex-connector[bot]');
  assert.deepEqual(seen.earlier.map((node) => checksOf(node).includes('buildkite')), [true, false]);
  assert.deepEqual(names(seen.base_checks), ['test']);

  github.deny('actions');
  const bare = await survey({ head: repo.push('bare', { '.github/workflows/ci.yml': null }) });
  assert.deepEqual([bare.states, bare.head_workflows, bare.earlier], [null, [], []]);
});

actionScenario('landing follows a chain of pull requests to its end', async ({ repo, actions, serve }) => {
  repo.protect({ checks: ['test'] });
  repo.ruleset({ branch: 'lower', checks: ['lint'] });
  const lower = repo.openPr({ branch: 'lower', ci: 'pass' });
  repo.openPr({ branch: 'upper', base: 'lower', ci: 'pass' });
  repo.openPr({ branch: 'main', base: 'upper', ci: 'pass' });
  await serve();
  const landing = async (branch = 'upper') => (await actions.result('inspect', { landing: { branch } })).landing;

  const refs = await landing();
  assert.deepEqual(names(refs), ['upper', 'lower', 'main']);
  assert.deepEqual(names(refs[1].rules.nodes[0].parameters.requiredStatusChecks), ['lint']);
  assert.deepEqual(refs[2].refUpdateRule.requiredStatusCheckContexts, ['test']);
  assert.deepEqual(await landing('gone'), []);
  repo.settings.rulesets = false;
  assert.deepEqual((await landing()).map((ref) => ref.rules), [null, null, null]);
  lower.retarget('upper');
  assert.deepEqual(names(await landing()), ['upper', 'lower']);
});

actionScenario('a merge takes only the pull request that was judged', async ({ github, repo, actions, serve }) => {
  const lower = repo.openPr({ branch: 'lower', ci: 'pass' });
  const upper = repo.openPr({ base: 'lower', ci: 'pass' });
  repo.stack(lower, upper);
  await serve();
  const merge = (pr, args) => ['merge', { pr: pr.number, head: pr.head, base_branch: pr.base, method: 'merge', ...args }];

  assert.deepEqual(await actions.result(...merge(lower, { base_branch: 'release' })), {});
  assert.deepEqual(await actions.result(...merge(lower, { head: repo.head() })), {});
  assert.match((await actions.error(...merge(upper))).message, /below it in its stack/);
  assert.equal(github.writes.length, 0);

  repo.ruleset({ methods: ['merge'] });
  assert.match((await actions.error(...merge(lower, { method: 'squash' }))).message, /not allowed/);
  assert.deepEqual(await actions.result(...merge(lower)), { merged: true });
  assert.deepEqual([lower.merged, upper.merged, upper.base], [true, false, 'main']);

  repo.ruleset({ queue: true });
  assert.deepEqual([await actions.result(...merge(upper, { queue: true })), upper.queued], [{ queued: true }, true]);
  assert.deepEqual([await actions.result('dequeue', { pr: upper.number }), upper.queued], [{}, false]);
});
