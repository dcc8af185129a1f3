import { Issue, checkBody } from './issue.mjs';
import { mergeState } from './merge-state.mjs';
import { Refusal, nextId, timestamp } from './values.mjs';

class Thread {
  id = `PRRT_${nextId()}`;
  resolved = false;
  comments = [];

  constructor(pr, path, line) {
    Object.assign(this, { path, line, sha: pr.head });
    Object.defineProperty(this, 'pr', { value: pr });
  }

  get outdated() {
    const { repo, head } = this.pr;
    return repo.bare.compare(this.sha, head).files.some((file) => file.path === this.path);
  }

  // On GitHub each reply is a review of its own, in the state COMMENTED.
  reply(body, { by = 'bob', viaApi = false } = {}) {
    checkBody(body);
    const review = this.pr.review('COMMENTED', { by });
    const comment = { id: nextId(), reviewId: review.id, body, by, viaApi, createdAt: timestamp() };
    this.comments.push(Object.defineProperty(comment, 'thread', { value: this }));
    this.pr.repo.emit('pull_request_review_comment', 'created', by, comment);
    return comment;
  }

  resolve({ by = 'bob', resolved = true } = {}) {
    this.resolved = resolved;
    this.pr.repo.emit('pull_request_review_thread', resolved ? 'resolved' : 'unresolved', by, this);
  }
}

export class PullRequest extends Issue {
  merged = false;
  mergeCommit = null;
  queued = false;
  reviews = [];
  threads = [];
  requestedReviewers = [];
  /** GraphQL fields to report in place of the true ones. */
  forced = {};

  constructor(repo, { title = 'Improve the widgets', body = 'Please take a look.', by, ...fields }) {
    super(repo, { title, body, by });
    const { branch, head, base, draft = false, fork = false } = fields;
    Object.assign(this, { branch, head, base, draft, fork, baseAtPush: repo.head(base) });
  }

  get isPull() {
    return true;
  }

  get comparison() {
    return this.repo.bare.compare(this.merged ? this.baseAtPush : this.repo.head(this.base), this.head);
  }

  get rules() {
    return this.repo.rulesFor(this.base);
  }

  get hasQueue() {
    return this.rules.some((rule) => rule.queue);
  }

  get runs() {
    return this.repo.ci.runs.filter((run) => run.branch === this.branch);
  }

  ci(...outcomes) {
    this.repo.ci.expect(this.branch, outcomes);
  }

  #startCi(action, by) {
    // GitHub cannot make the test merge of a conflicted pull request, so it runs nothing.
    const { tree } = this.comparison;
    if (!tree) return;
    this.repo.ci.trigger({
      event: 'pull_request',
      action,
      sha: this.head,
      branch: this.branch,
      by,
      tree,
      pr: this,
    });
  }

  open() {
    this.announce('opened', this.by);
    this.#startCi('opened', this.by);
    return this;
  }

  headMoved(after, by) {
    const before = this.head;
    this.head = after;
    this.baseAtPush = this.repo.head(this.base);
    this.repo.bare.setRefs([[`refs/pull/${this.number}/head`, after]]);
    if (this.rules.some((rule) => rule.dismissStale)) {
      for (const review of this.reviews.filter(({ state }) => state === 'APPROVED'))
        review.state = 'DISMISSED';
    }
    this.announce('synchronize', by, { before, after });
    this.#startCi('synchronize', by);
  }

  push(files, options) {
    return this.repo.push(this.branch, files, options);
  }

  /** The "Update branch" button. */
  updateBranch({ by = 'alice' } = {}) {
    const { tree } = this.comparison;
    if (!tree) throw new Refusal(422, 'merge conflict between base and head');
    const message = `Merge branch '${this.base}' into ${this.branch}`;
    const sha = this.repo.bare.commitTree(tree, [this.head, this.repo.head(this.base)], message);
    this.repo.moveBranch(this.branch, sha, by);
    return sha;
  }

  markReady({ by = 'alice' } = {}) {
    if (!this.draft) return;
    this.draft = false;
    this.record('ready_for_review', by);
    this.#startCi('ready_for_review', by);
  }

  /** `state` is APPROVED, CHANGES_REQUESTED or COMMENTED. */
  review(state, { by = 'bob', body = '' } = {}) {
    const review = { id: nextId(), state: state.toUpperCase(), by, body, sha: this.head, at: timestamp() };
    this.reviews.push(Object.defineProperty(review, 'pr', { value: this }));
    this.requestedReviewers = this.requestedReviewers.filter((login) => login !== by);
    this.updatedAt = review.at;
    this.repo.emit('pull_request_review', 'submitted', by, review);
    return review;
  }

  requestReview(logins, { by = 'alice' } = {}) {
    if (logins.includes(this.by))
      throw new Refusal(422, 'Review cannot be requested from pull request author.');
    if (!logins.every((login) => this.repo.permissions.has(login))) {
      throw new Refusal(422, 'Reviews may only be requested from collaborators.');
    }
    this.requestedReviewers = [...new Set([...this.requestedReviewers, ...logins])];
    this.record('review_requested', by);
  }

  thread(body, { by = 'bob', path = this.comparison.files[0].path, line = 1 } = {}) {
    const thread = new Thread(this, path, line);
    this.threads.push(thread);
    thread.reply(body, { by });
    return thread;
  }

  /** Refuses what GitHub would not merge, or let into its queue. */
  checkMergeable(expectedHead) {
    if (this.state !== 'open') throw new Refusal(405, 'Pull Request is not mergeable');
    if (expectedHead && expectedHead !== this.head) {
      throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
    }
    if (this.draft) throw new Refusal(405, 'Pull Request is still a draft');
    if (!['CLEAN', 'UNSTABLE', 'HAS_HOOKS'].includes(mergeState(this).mergeStateStatus)) {
      throw new Refusal(405, 'Pull Request is not mergeable');
    }
  }

  /** Merges whatever the rules say, as an administrator can. A rebase is made as a squash. */
  merge({ by = 'alice', method = 'merge' } = {}) {
    const base = this.repo.head(this.base);
    const parents = method === 'merge' ? [base, this.head] : [base];
    this.mergeCommit = this.repo.bare.commitTree(
      this.comparison.tree,
      parents,
      `${this.title} (#${this.number})`,
    );
    Object.assign(this, { merged: true, mergedBy: by, mergeMethod: method, queued: false, baseAtPush: base });
    this.close({ by });
    this.repo.moveBranch(this.base, this.mergeCommit, by, 'pr_merge');
  }

  enqueue({ by = 'alice' } = {}) {
    if (!this.hasQueue) throw new Refusal(422, 'The base branch has no merge queue');
    if (this.queued) throw new Refusal(422, 'Pull request is already in the queue');
    this.queued = true;
    this.announce('enqueued', by);
  }

  /** Ends the queue's own test run, with a merge or without. */
  leaveQueue({ merge = true } = {}) {
    const by = 'github-merge-queue[bot]';
    this.queued = false;
    if (merge) this.merge({ by, method: 'squash' });
    this.announce('dequeued', by);
  }
}
