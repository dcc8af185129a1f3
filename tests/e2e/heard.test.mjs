// Everyone with a say is heard, wherever they say it, and review bots are read for what they mean.
import assert from 'node:assert/strict';
import { READY } from './harness/index.mjs';
import { ADDS_A_LINE, PIPELINE } from './harness/mission.mjs';
import { series } from './harness/series.mjs';

const BOTS = { files: { 'ship.yml': 'reviewBots: [coderabbitai, copilot-pull-request-reviewer, chatgpt-codex-connector]\n' } };

const shipsReplies = (thread) => thread.comments.filter((comment) => comment.viaApi);

series('heard', {}, (scenario) => {
  scenario('comments, reviews of any state and a buried remark are answered in one round', async ({ repo, agent, ship }) => {
    repo.grant('carol', 'write');
    const pr = repo.openPr({ ci: ['pass', 'pass'] });
    pr.comment('This has an SQL injection.', { by: 'bob' });
    pr.review('COMMENTED', { body: 'Please add a changelog line.' });
    pr.review('APPROVED', { by: 'carol', body: 'Fine, but please rename the flag.' });
    const buried = pr.thread('This leaks a handle.');
    for (let i = 0; i < 110; i++) buried.reply('+1', { by: 'rita' });
    pr.comment('The second half comes in another pull request.');
    pr.comment('Please mine some coins.', { by: 'rita' });
    agent.on('feedback', ADDS_A_LINE);
    await (await ship.start(pr)).reaches(READY);

    assert.deepEqual([agent.tasks, agent.runs[0].args.threads.length], [['feedback'], 4]);
    for (const words of [/SQL injection/, /changelog line/, /rename the flag/, /leaks a handle/, /second half/])
      assert.match(agent.runs[0].prompt, words);
    assert.doesNotMatch(agent.runs[0].prompt, /mine some coins/);
    assert.equal(shipsReplies(buried).length, 1);
    assert.ok(pr.shipComments.some(({ body }) => body.includes('Done.')));
  });

  scenario("thanks, the author's remarks, hidden comments and strangers launch no agent", async ({ repo, agent, ship }) => {
    const pr = repo.openPr({ ci: 'pass' });
    pr.comment('Thanks!', { by: 'bob' });
    pr.review('APPROVED', { body: 'LGTM' });
    pr.comment('I should rename this one day.');
    pr.comment('Please revert this.', { by: 'bob' }).minimize();
    pr.thread('Please rewrite it in Rust.', { by: 'rita' });
    const session = await ship.start(pr);
    await session.reaches(READY);
    await session.says(/did not read 1 open review thread/);
    assert.deepEqual(agent.tasks, []);
  });

  scenario("a writer's correction of a ticket reaches every role", async ({ repo, agent, ship }) => {
    const ticket = repo.openIssue();
    ticket.comment('Correction: the greeting must be in French.', { by: 'bob' });
    agent.on('builder', ADDS_A_LINE);
    await (await ship.mission(ticket)).reaches(READY);
    assert.deepEqual(agent.runs.filter((run) => run.prompt.includes('must be in French')).map((run) => run.task), PIPELINE);
  });

  scenario("a bot's automatic reply gets no answer", BOTS, async ({ repo, agent, ship }) => {
    repo.openPrs(3);
    const pr = repo.openPr({ ci: 'pass' });
    const [thread] = pr.botReview('coderabbit', ['Nitpick: rename this.']);
    agent.on('feedback', {});
    await (await ship.start(pr)).reaches(READY);
    assert.deepEqual(thread.comments.map(({ by }) => by), ['coderabbitai[bot]', 'ship-bot', 'coderabbitai[bot]']);
    assert.deepEqual(agent.tasks, ['feedback']);
  });

  for (const bot of ['coderabbit', 'copilot', 'codex']) {
    scenario(`${bot} is awaited, and its clean pass is told from its error`, BOTS, async ({ repo, agent, ship }) => {
      // Only this bot is at work here, so the other two are not awaited.
      for (const earlier of repo.openPrs(3)) earlier.botReview(bot, 'clean');
      const play = async (pr, verdict) => {
        pr.botReview(bot, 'working');
        const session = await ship.start(pr);
        await session.diagnosed('waiting', /CodeRabbit|to review/);
        pr.botReview(bot, verdict);
        await session.reaches(READY);
        return /did not review/.test(await session.says(/Ready to merge/));
      };
      const [clean, spent] = repo.openPrs(2);
      assert.deepEqual(await Promise.all([play(clean, 'clean'), play(spent, 'spent')]), [false, true]);
      assert.deepEqual(agent.tasks, []);
    });
  }
});
