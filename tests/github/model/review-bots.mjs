// How three review bots behave, by their users' reports. A verdict is `working`, `clean`, `spent` or a list of findings.

function file(pr, by, body, findings = []) {
  const review = pr.review('COMMENTED', { by, body });
  return findings.map((finding) => pr.thread(finding, { by, review }));
}

const RABBIT_NOTES = {
  working: '<!-- This is an auto-generated comment: review in progress by coderabbit.ai -->\n> Currently processing new changes in this PR.',
  spent: '<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\n> ## Rate limit exceeded',
  clean: 'No actionable comments were generated in the recent review.',
};

/** It keeps one comment up to date, files no review on a clean pass, is green when throttled, and answers every reply. */
function coderabbit(pr, verdict) {
  const by = 'coderabbitai[bot]';
  const body = [
    '<!-- This is an auto-generated comment: summarize by coderabbit.ai -->',
    RABBIT_NOTES[verdict] ?? '## Walkthrough',
    `Reviewing files that changed from the base of the PR and between ${pr.baseAtPush} and ${pr.head}.`,
  ].join('\n');
  if (!pr.comments.find((comment) => comment.by === by)?.edit(body)) pr.comment(body, { by });
  const [state, description] = verdict === 'working' ? ['pending', 'Review in progress'] : ['success', 'Review completed'];
  pr.repo.ci.status(pr.head, 'CodeRabbit', state, { by, description });
  if (!Array.isArray(verdict)) return [];
  const threads = file(pr, by, `**Actionable comments posted: ${verdict.length}**`, verdict);
  for (const thread of threads) {
    thread.onReply = (reply) => {
      const answer = reply.by.endsWith('[bot]') ? '> Skipped: comment is from another GitHub bot.' : 'Understood.';
      if (reply.by !== by) thread.reply(`${answer}\n\n<!-- This is an auto-generated reply by CodeRabbit -->`, { by });
    };
  }
  return threads;
}

/** It is a requested reviewer while it works, runs outside the rollup, and reports even its errors as reviews. */
function copilot(pr, verdict) {
  const by = 'copilot-pull-request-reviewer[bot]';
  if (verdict === 'working') return pr.requestReview([by]);
  const run = { name: 'Copilot code review', event: 'dynamic', hidden: true };
  pr.repo.ci.add(pr.head, { jobs: { Agent: verdict === 'spent' ? 'fail' : 'pass' } }, run);
  if (verdict === 'spent')
    return file(pr, by, 'Copilot was unable to review this pull request because the user who requested the review has reached their quota limit.');
  const findings = verdict === 'clean' ? [] : verdict;
  const summary = `Copilot reviewed 1 out of 1 changed files in this pull request and generated ${findings.length || 'no'} comments.`;
  return file(pr, by, `## Pull request overview\n\n${summary}`, findings);
}

/** With nothing to say, it only reacts to the pull request. */
function codex(pr, verdict) {
  const by = 'chatgpt-codex-connector[bot]';
  pr.reactions = pr.reactions.filter((reaction) => reaction.by !== by);
  if (verdict === 'spent') return pr.comment('You have reached your Codex usage limits for code reviews.', { by });
  if (!Array.isArray(verdict)) return pr.react(verdict === 'clean' ? '+1' : 'eyes', { by });
  return file(pr, by, `### Codex Review\n\n**Reviewed commit:** \`${pr.head.slice(0, 10)}\``, verdict);
}

export const REVIEW_BOTS = { coderabbit, copilot, codex };
