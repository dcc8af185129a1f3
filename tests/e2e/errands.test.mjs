// Questions and small jobs: each gets one reply where it was asked, and leaves any session alone.
import assert from 'node:assert/strict';
import { BROKEN, FIXED, READY } from './harness/index.mjs';
import { series } from './harness/series.mjs';
import { until } from './harness/until.mjs';

const PASSES = { ci: ['pass', 'pass'] };
const says = (answer) => ({ result: { answer } });
const saying = (subject, words) => subject.shipComments.filter(({ body }) => words.test(body));
const reply = (subject, words) => until(`ship says ${words}`, () => saying(subject, words)[0]);

series('errands', { serve: { webhooks: true } }, (scenario) => {
  scenario('questions beside a live session are answered once, and are nothing to it', async ({ db, repo, agent, ship }) => {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { files: FIXED, hold: true });
    agent.on('answer', { ...says('The answer is 41, @bob.'), files: { 'stray.txt': 'x' }, cost: 0.5 }, says('It is a note.'));
    const session = await ship.start(pr);
    const fixing = await agent.launched();

    pr.comment('@ship why does this fail?');
    assert.doesNotMatch((await reply(pr, /The answer is 41/)).body, /@bob/);
    assert.match(agent.runs[1].prompt, /found '41'[^]*why does this fail\?/);
    const thread = pr.thread('@ship what is this line for?');
    await until('the thread has its answer', () => thread.comments[1]);
    assert.match(thread.comments[1].body, /^It is a note\./);
    assert.equal(await db.value('SELECT ship_id($1)', pr.ref), session.id);

    fixing.release();
    const row = await session.reaches(READY);
    assert.deepEqual([agent.tasks, Number(row.spent_usd), thread.comments.length], [['fix', 'answer', 'answer'], 0.25, 2]);
    assert.deepEqual([pr.shipComments.length, repo.git('ls-tree', pr.head, 'stray.txt').trim()], [2, '']);
    assert.deepEqual(await db.rows('SELECT status, spent_usd::float FROM ship_answers WHERE ref = $1 ORDER BY created_at', row.owner + '/' + row.repo + '#1'), [
      { status: 'done', spent_usd: 0.5 },
      { status: 'done', spent_usd: 0.25 },
    ]);

    pr.comment('@ship status');
    await reply(pr, /^\*\*Ready to merge[^]*In answer to/);
    pr.comment('@ship help');
    await reply(pr, /`@ship summarize`/);
    pr.comment('@ship what does this do?', { by: 'rita' });
    await reply(pr, /Only people with write access/);
    assert.equal(agent.runs.length, 3);
  });

  scenario('a repeated job edits its comment, and a failure is told and leaves it', async ({ db, repo, agent }) => {
    const issue = repo.openIssue();
    agent.on('answer', says('A feature.'), says('A small feature.'), { exit: 1 });
    issue.comment('bot:triage');
    const first = await reply(issue, /^A feature/);
    issue.comment('@ship triage');
    assert.equal((await reply(issue, /^A small feature/)).id, first.id);
    issue.comment('bot:triage');
    await reply(issue, /Not done.*3 failed runs/);
    issue.comment('bot:rebase');
    await reply(issue, /Not taken.*no branch/);
    assert.deepEqual([saying(issue, /^A small feature/).length, repo.pulls.length], [1, 0]);
    assert.deepEqual(await db.rows('SELECT id FROM ship_stuck'), []);
  });

  scenario('bot:investigate reads the failure, and changes nothing', async ({ repo, agent }) => {
    const pr = repo.openPr({ files: BROKEN });
    const { head } = pr;
    await until('CI has failed', () => pr.runs[0]?.conclusion === 'failure');
    agent.on('answer', { ...says('answer.txt is one short.'), files: FIXED });
    pr.comment('bot:investigate');
    await reply(pr, /^answer.txt is one short/);
    assert.match(agent.runs[0].prompt, /found '41'/);
    assert.deepEqual([agent.tasks, pr.head], [['answer'], head]);
  });

  scenario('a question ends at the spend ceiling', { files: { 'ship.yml': 'limits: {maxSpendUsd: 1}\n' } }, async ({ repo, agent }) => {
    const pr = repo.openPr(PASSES);
    agent.on('answer', { exit: 1, cost: 0.75 });
    pr.comment('bot:summarize');
    await reply(pr, /Not done.*spend ceiling of \$1/);
    assert.equal(agent.runs.length, 1);
  });

  scenario('bot:rebase merges the base, or lists the conflicts', async ({ repo, agent }) => {
    const [clean, conflicting] = [repo.openPr(PASSES), repo.openPr({ files: { 'README.md': 'Ours\n' }, ...PASSES })];
    const { head } = conflicting;
    repo.push('main', { 'README.md': 'Theirs\n' });
    for (const pr of [clean, conflicting]) pr.comment('bot:rebase');
    await reply(clean, /^Merged main into/);
    await reply(conflicting, /nothing was pushed[^]*- README.md/);
    clean.comment('@ship rebase');
    await reply(clean, /already holds/);
    assert.deepEqual([repo.read(clean.head, 'README.md'), conflicting.head, agent.tasks], ['Theirs\n', head, []]);
  });

  scenario("a fork's code is read as a stranger's, and a closed fork is not rebased", async ({ repo, agent }) => {
    const pr = repo.openPr({ fork: true, allowsEdits: false, ...PASSES });
    repo.push('main', { 'README.md': 'Newer\n' });
    pr.comment('bot:summarize', { by: 'bob' });
    await reply(pr, /^It adds one file/);
    assert.ok(agent.runs[0].args.fork);
    pr.comment('bot:rebase', { by: 'bob' });
    await reply(pr, /Not done.*does not let ship push/);
  });

  scenario('ship ask and the API give the answer, and post nothing', async ({ db, repo, ship }) => {
    const pr = repo.openPr(PASSES);
    const { code, stdout } = await ship.cli(['ask', pr.ref, 'What', 'is', 'this?']);
    assert.deepEqual([code, stdout], [0, 'It adds one file.\n']);
    assert.equal((await ship.cli(['ask', pr.ref, ' '])).code, 2);

    const headers = { authorization: `Bearer ${await db.value("SELECT ship_create_token('asker', 'operator')")}`, 'content-type': 'application/json' };
    const url = `${ship.processes[0].url}/v1/questions`;
    const asked = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ ref: pr.ref, question: 'And why?' }) });
    assert.equal(asked.status, 201);
    const { id } = await asked.json();
    const read = async () => (await (await fetch(`${url}/${id}`, { headers })).json()).answer;
    assert.deepEqual([await until('it is answered', read), pr.shipComments], ['It adds one file.', []]);
  });
});
