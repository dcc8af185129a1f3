// A merge needs everyone's leave, and nothing more.
import assert from 'node:assert/strict';
import { READY, scenario as alone, until } from './harness/index.mjs';
import { ADDS_A_LINE } from './harness/mission.mjs';
import { backdate, series } from './harness/series.mjs';

const files = { 'ship.yml': 'autoMerge: true\n' };
const PASSES = { ci: 'pass' };

// Every timer is an hour long, so any wait at all fails this.
const SLOW = { poll_interval: '1h', check_grace: '1h', retry_delay: '1h', review_bot_wait: '1h', review_bots: 'critic' };

alone('a green pull request that nobody opposes merges with no wait', { files, settings: SLOW }, async ({ repo, agent, ship }) => {
  repo.protect({ checks: ['test'], approvals: 1 });
  const pr = backdate(repo.openPr({ title: 'Wipe the cache on hold-down', ...PASSES }), 1.01);
  pr.label('enhancement');
  pr.comment('Thanks!', { by: 'bob' });
  pr.review('APPROVED', { body: 'Looks good to me.' });
  await ship.serve();
  await (await ship.start(pr)).reaches('auto_merged');
  assert.deepEqual([pr.mergeMethod, pr.runs.length, agent.tasks], ['squash', 1, ['review', 'qa']]);
});

series('merging', { files, serve: { webhooks: true } }, (scenario) => {
  scenario('an objection, a hold label or a WIP title leaves the merge to a person', async ({ repo, agent, ship }) => {
    agent.on('feedback', {});
    const cases = [
      [(pr) => pr.comment('Do not merge until the migration has run.', { by: 'bob' }), /bob asked not to merge/],
      [(pr) => pr.label('DO NOT MERGE'), /label/],
      [(pr) => pr.retitle('[wip] Improve the widgets'), /title/],
    ];
    await Promise.all(
      repo.openPrs(cases.length).map(async (pr, index) => {
        const [oppose, reason] = cases[index];
        oppose(pr);
        const session = await ship.start(pr);
        await session.reaches(READY);
        const [note] = (await session.says(/Auto-merge left this to you: /)).match(/Auto-merge left.*/);
        assert.match(note, reason);
        assert.equal(pr.merged, false);
      }),
    );
  });

  scenario('an instruction neither ends a draft nor merges', async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ draft: true, ...PASSES });
    agent.on('instruction', { result: { summary: 'It adds one file.' } });
    pr.comment('@ship make sure that it adds one file');
    const session = await ship.session(pr);
    await session.diagnosed('merge-blocked', /draft/);
    assert.deepEqual([pr.draft, pr.shipComments.some(({ body }) => body.includes('It adds one file.'))], [true, true]);
    pr.markReady();
    await session.reaches(READY);
    assert.deepEqual([pr.merged, agent.tasks], [false, ['instruction']]);
  });

  scenario('an upper layer waits for its parent, and each lands by a method that the rules allow', async ({ repo, agent, ship }) => {
    repo.ruleset({ methods: ['merge'] });
    const lower = repo.openPr(PASSES);
    const upper = backdate(repo.openPr({ base: lower.branch, ...PASSES }));
    repo.stack(lower, upper);
    const session = await ship.start(upper);
    await session.diagnosed('waiting-for-parent', /#1/);
    assert.deepEqual([lower.merged, upper.merged, agent.tasks], [false, false, []]);

    await (await ship.start(lower)).reaches('auto_merged');
    await session.reaches('auto_merged');
    assert.deepEqual([lower.mergeMethod, upper.mergeMethod, upper.base, upper.runs.length], ['merge', 'merge', 'main', 2]);
  });

  const inQueue = (session) => session.diagnosed('waiting', /for the merge queue/);
  const leftQueue = (pr) => until('it has left the queue', () => !pr.queued);

  scenario('it leaves the merge queue on a request for changes, and when the ticket closes', async ({ repo, agent, ship }) => {
    repo.ruleset({ queue: true });
    agent.on('build', ADDS_A_LINE);
    const ticket = repo.openIssue();
    const mission = await ship.mission(ticket);
    await inQueue(mission);
    const [pr] = repo.pulls;
    pr.review('CHANGES_REQUESTED');
    await mission.diagnosed('waiting-for-review');
    assert.equal(pr.queued, false);
    pr.review('APPROVED');
    await inQueue(mission);
    ticket.close();
    await leftQueue(pr);
  });

  scenario('and on an abort, at the deadline, and when auto-merge is turned off', async ({ db, repo, ship }) => {
    repo.ruleset({ queue: true });
    const pulls = repo.openPrs(3);
    const sessions = await Promise.all(pulls.map((pr) => ship.start(pr)));
    await Promise.all(sessions.map(inQueue));
    await sessions[0].abort();
    await db.rows('UPDATE ship_intents SET deadline_at = now() WHERE id = $1', sessions[1].id);
    await Promise.all(pulls.slice(0, 2).map(leftQueue));
    assert.equal(pulls[2].queued, true);
    repo.push('main', { 'ship.yml': 'autoMerge: false\n' });
    await sessions[2].reaches(READY);
    await leftQueue(pulls[2]);
  });
});
