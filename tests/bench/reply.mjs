// What GitHub answers to a probe: a pull request with ten checks, which finish one at a time.
const CHECKS = ['lint', 'typecheck', 'build', 'unit (18)', 'unit (20)', 'unit (22)', 'e2e', 'docs', 'audit', 'coverage'];
const BASE = '7c1e4b09d2a35f68e0b1c9d47a2f53e86b0d41c5';

/** Stands for the head commit, which differs between pull requests. */
export const HEAD = '@'.repeat(40);
export const headOf = (number) => String(number).padStart(40, 'e');

const list = (nodes, endCursor = null) => ({ pageInfo: { hasNextPage: false, endCursor }, nodes });
const workflowRun = { databaseId: 18204417735, event: 'pull_request', workflow: { databaseId: 90412277, name: 'CI' } };

const checkRun = (name, index, finished) => ({
  __typename: 'CheckRun',
  databaseId: 51830022100 + index,
  name,
  status: index < finished ? 'COMPLETED' : 'IN_PROGRESS',
  conclusion: index < finished ? 'SUCCESS' : null,
  checkSuite: { app: { databaseId: 15368 }, workflowRun },
});

const suite = {
  databaseId: 46610938204,
  status: 'IN_PROGRESS',
  conclusion: null,
  createdAt: '2026-03-02T09:14:07Z',
  updatedAt: '2026-03-02T09:15:41Z',
  app: { slug: 'github-actions' },
  workflowRun,
};

const pullRequest = (finished) => ({
  id: 'PR_kwDOKx3f5s6rTq1a',
  number: 1,
  title: 'Retry uploads that time out',
  body: 'Large uploads failed on slow links, because one timeout ended the whole transfer.\n\nEach part is now tried three times, with a growing pause.',
  state: 'OPEN',
  createdAt: '2026-03-02T09:14:02Z',
  isDraft: false,
  mergeable: 'MERGEABLE',
  mergeStateStatus: 'UNSTABLE',
  reviewDecision: null,
  headRefName: 'retry-uploads',
  headRefOid: HEAD,
  baseRefName: 'main',
  isCrossRepository: false,
  isMergeQueueEnabled: false,
  mergeQueueEntry: null,
  author: { __typename: 'User', login: 'alice' },
  timelineItems: { nodes: [] },
  headRef: { refUpdateRule: null },
  baseRef: {
    target: { oid: BASE, statusCheckRollup: { state: 'SUCCESS' } },
    refUpdateRule: null,
    rules: { pageInfo: { hasNextPage: false }, nodes: [] },
  },
  latestOpinionatedReviews: { pageInfo: { hasNextPage: false }, nodes: [] },
  reviews: { nodes: [] },
  reviewThreads: list([]),
  commits: {
    nodes: [
      {
        commit: {
          oid: HEAD,
          checkSuites: list([suite], 'Y3Vyc29yOnYyOpHPAAAACto7'),
          statusCheckRollup: { contexts: list(CHECKS.map((name, i) => checkRun(name, i, finished)), 'MTA') },
        },
      },
    ],
  },
});

/** JSON texts. Each is news after the one before, and so is the first after the last. */
export const PULL_REQUESTS = CHECKS.map((_, finished) => JSON.stringify(pullRequest(finished)));
