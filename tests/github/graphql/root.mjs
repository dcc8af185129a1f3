// The queries and mutations at the top of the schema.
import { Refusal, found, timestamp } from '../model/values.mjs';
import * as nodes from './nodes.mjs';

export function root(github, request) {
  const { caller } = request;
  const by = caller.login;

  function lookUp(id, permission) {
    const issues = github.repos.filter((repo) => caller.sees(repo)).flatMap((repo) => repo.issues);
    const subject =
      issues.find((issue) => issue.nodeId === id) ??
      issues.flatMap((issue) => issue.threads ?? []).find((thread) => thread.id === id);
    found(subject, `Could not resolve to a node with the global id of '${id}'`);
    caller.require(permission);
    return subject;
  }

  function node({ id }) {
    const [kind, repoId, oid] = id.split('_');
    if (kind === 'I') return nodes.issue(lookUp(id, 'issues=read'));
    if (kind === 'COMMIT')
      return nodes.commit(found(github.repos.find((repo) => repo.id === Number(repoId) && caller.sees(repo))), oid);
    const subject = lookUp(id, 'pull_requests=read');
    return subject.isPull ? nodes.pullRequest(subject) : nodes.thread(subject);
  }

  return {
    node,
    nodes: ({ ids }) => ids.map(async (id) => node({ id })),
    viewer: { login: by },
    repository({ owner, name }) {
      const message = `Could not resolve to a Repository with the name '${owner}/${name}'.`;
      return nodes.repository(github.findRepo(`${owner}/${name}`, caller, message));
    },
    rateLimit() {
      const budget = github.limits.budget(caller, 'graphql');
      return { ...budget, cost: request.points, resetAt: timestamp(budget.reset * 1000) };
    },
    addPullRequestReviewThreadReply({ input }) {
      const thread = lookUp(input.pullRequestReviewThreadId, 'pull_requests=write');
      return { clientMutationId: null, comment: nodes.post(thread.reply(input.body, { by, viaApi: true })) };
    },
    resolveReviewThread({ input }) {
      const thread = lookUp(input.threadId, 'contents=write');
      thread.resolve({ by });
      return { clientMutationId: null, thread: nodes.thread(thread) };
    },
    markPullRequestReadyForReview({ input }) {
      const pr = lookUp(input.pullRequestId, 'pull_requests=write');
      pr.markReady({ by });
      return { clientMutationId: null, pullRequest: nodes.pullRequest(pr) };
    },
    dequeuePullRequest({ input }) {
      lookUp(input.id, 'contents=write').leaveQueue({ merge: false });
      return { clientMutationId: null };
    },
    enqueuePullRequest({ input }) {
      const pr = lookUp(input.pullRequestId, 'contents=write');
      if (pr.stack) throw new Refusal(422, 'A pull request in a stack needs the asynchronous merge API.');
      pr.checkMergeable(input.expectedHeadOid, caller);
      pr.enqueue({ by });
      return { clientMutationId: null, mergeQueueEntry: nodes.pullRequest(pr).mergeQueueEntry };
    },
  };
}
