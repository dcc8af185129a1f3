// Pull requests that build on one another: plain chains, GitHub's stacks and Graphite's.
import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY, until } from './harness/index.mjs';
import { backdate, series } from './harness/series.mjs';

const GRAPHITE = ['Graphite / mergeability_check', null, { app: 'graphite-app' }];
const shipsPushes = (repo) => repo.activity.filter(({ by }) => by === repo.github.login).map(({ branch }) => branch);

series('stacks', { serve: { webhooks: true } }, (scenario) => {
  scenario('one failure gets one agent, in the layer that caused it, and the others take its fix in', async ({ repo, agent, ship }) => {
    repo.protect({ checks: ['test'] });
    agent.on('fix', { files: FIXED });
    const parent = repo.openPr({ files: BROKEN });
    const child = repo.openPr({ base: parent.branch });
    const grandchild = repo.openPr({ base: child.branch });
    const above = [await ship.start(child), await ship.start(grandchild)];
    await above[0].diagnosed('parent-broken', /branch of #1/);
    await above[1].diagnosed('parent-broken', /branch of #2/);
    for (const session of [await ship.start(parent), ...above]) await session.reaches(READY);
    assert.ok(repo.bare.isAncestor(parent.head, grandchild.head));
    assert.deepEqual([agent.tasks, shipsPushes(repo)], [['fix'], [parent.branch, child.branch, grandchild.branch]]);
  });

  scenario('a squashed parent causes no conflict, and a real one still shows', async ({ repo, agent, ship }) => {
    const parent = repo.openPr({ files: { 'list.txt': 'parent\n' }, ci: 'pass' });
    const [calm, torn] = [{}, { 'README.md': 'Ours\n' }].map((more) =>
      backdate(repo.openPr({ base: parent.branch, files: { 'list.txt': 'child\n', ...more }, ci: 'pass' })),
    );
    const before = calm.head;
    parent.merge({ method: 'squash' });
    repo.deleteBranch(parent.branch);
    repo.push('main', { 'README.md': 'Theirs\n' });
    assert.equal(calm.comparison.tree, null);

    await (await ship.start(calm)).reaches(READY);
    assert.deepEqual(repo.bare.describe(calm.head).parents, [before, repo.head()]);
    assert.deepEqual([repo.read(calm.head, 'list.txt'), agent.tasks], ['child\n', []]);

    agent.on('resolve', { files: { 'README.md': 'Both\n' } });
    await (await ship.start(torn)).reaches(READY);
    assert.deepEqual([repo.read(torn.head, 'list.txt'), agent.tasks], ['child\n', ['resolve']]);
  });

  scenario('a native stack stays linear, and ship says who must restack', async ({ repo, agent, ship }) => {
    agent.on('fix', { files: FIXED });
    const lower = repo.openPr({ files: BROKEN });
    const upper = repo.openPr({ base: lower.branch });
    repo.stack(lower, upper);
    repo.push('main', { 'news.txt': 'News.\n' });
    const waiting = await ship.start(upper);
    await waiting.diagnosed('parent-broken');
    const fixing = await ship.start(lower);
    await fixing.reaches(READY);
    await fixing.says(/#2 and any layer above need a restack/);
    await waiting.diagnosed('restack-needed', /newest commits of #1.*Rebase stack/);
    upper.comment('bot:rebase');
    await until('the errand says the same', () => upper.shipComments.some(({ body }) => /^\*\*Not done.*Rebase stack/.test(body)));
    upper.restack();
    await waiting.reaches(READY);
    assert.deepEqual([agent.tasks, shipsPushes(repo), repo.git('rev-list', '--merges', '--all')], [['fix'], [lower.branch], '']);
    lower.push({ 'more.txt': 'More.\n' });
    await waiting.says(/lacks the newest commits of #1/);
  });

  scenario("GitHub's restack is no person's push, but a changed commit is", async ({ repo, ship }) => {
    const lower = repo.openPr({ ci: 'pass' });
    const upper = repo.openPr({ base: lower.branch, ci: ['hold', 'hold'] });
    repo.stack(lower, upper);
    const session = await ship.start(backdate(upper));
    await session.diagnosed('waiting', /Waiting for checks/);
    lower.merge({ method: 'squash' });
    await session.diagnosed('waiting', new RegExp(`Waiting for checks: test on ${upper.head.slice(0, 7)}`));

    repo.push('main', { 'news.txt': 'News.\n' });
    const changed = repo.bare.commit([{ ref: 'refs/mine', parent: repo.head(), files: { 'mine.txt': 'Mine.\n' }, by: 'alice', message: 'Redo it' }]);
    repo.moveBranch(upper.branch, changed[0], 'alice', 'force_push');
    await session.reaches('human_took_over', 'manual-push-detected');
  });

  scenario("Graphite's check is neither work nor a wait, and its layers get no merge", async ({ repo, agent, ship }) => {
    repo.protect({ checks: ['test', GRAPHITE[0]] });
    const lower = repo.openPr({ ci: 'pass' });
    const upper = repo.openPr({ base: lower.branch, files: { 'README.md': 'Ours\n' }, ci: 'pass' });
    repo.ci.check(upper.head, ...GRAPHITE);
    const session = await ship.start(upper);
    await session.reaches(READY);
    await session.says(/Left out Graphite's mergeability check/);

    lower.push({ 'README.md': 'Theirs\n' });
    await (await ship.start(upper)).diagnosed('restack-needed', /conflicts with.*gt sync/);
    assert.deepEqual([agent.tasks, shipsPushes(repo)], [[], []]);
  });
});
