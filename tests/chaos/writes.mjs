// ship's writes, as the stand-in GitHub recorded them.

const KINDS = {
  'issues/update-comment': 'comment edit',
  addPullRequestReviewThreadReply: 'reply',
  resolveReviewThread: 'resolve',
  'git-push': 'push',
  'actions/re-run-workflow-failed-jobs': 're-run',
  'pulls/request-reviewers': 'review request',
  markPullRequestReadyForReview: 'mark ready',
  'pulls/create': 'open PR',
  'pulls/create-review': 'suggestions',
  'actions/create-workflow-dispatch': 'dispatch',
  'pulls/merge': 'merge',
  enqueuePullRequest: 'enqueue',
  dequeuePullRequest: 'dequeue',
  'issues/remove-label': 'label removal',
};

export const TRACKING_MARKER = /<!-- ship:[0-9a-f-]{36} -->$/;

export const WRITE_KINDS = ['comment', 'post', ...Object.values(KINDS)];

/** `comment` is a session's tracking comment, and `post` any other. */
export function kindOf({ operation, body }) {
  if (operation !== 'issues/create-comment') return KINDS[operation] ?? operation;
  return TRACKING_MARKER.test(body.body) ? 'comment' : 'post';
}

export function isAbout(repo, { path, body }) {
  const node = body?.variables?.id;
  if (node) return repo.pulls.some((pr) => pr.nodeId === node || pr.threads.some(({ id }) => id === node));
  return [repo, ...repo.forks].some(({ fullName }) => path.includes(`/${fullName}/`) || path.includes(`/${fullName}.git/`));
}

export const writesTo = (repo) => repo.github.writes.filter((request) => isAbout(repo, request));

export function tally(names) {
  const counts = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}
