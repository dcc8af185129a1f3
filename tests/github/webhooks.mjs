// Signed deliveries, which a test can drop, repeat or reorder.
import { createHmac, randomUUID } from 'node:crypto';
import { request as httpRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { NO_COMMIT } from './model/values.mjs';
import * as ci from './rest/ci-shapes.mjs';
import * as shapes from './rest/shapes.mjs';

const DELIVERY_TIMEOUT_MS = 10_000;

const labelled = (repo, name) => name && { label: shapes.label(repo, name) };

const PAYLOADS = {
  push: ({ branch, before, after, by, type }) => ({
    ref: `refs/heads/${branch}`,
    before,
    after,
    pusher: { name: by },
    commits: [],
    created: before === NO_COMMIT,
    deleted: false,
    forced: type === 'force_push',
  }),
  pull_request: ({ issue, label, ...details }, repo) => ({
    number: issue.number,
    pull_request: shapes.pull(issue),
    ...labelled(repo, label),
    ...details,
  }),
  issues: ({ issue, label }, repo) => ({ issue: shapes.issue(issue), ...labelled(repo, label) }),
  issue_comment: (comment) => ({ issue: shapes.issue(comment.issue), comment: shapes.comment(comment) }),
  pull_request_review: (review) => ({
    pull_request: shapes.pullSummary(review.pr),
    review: { ...shapes.review(review), state: review.state.toLowerCase() },
  }),
  pull_request_review_comment: (comment) => ({
    pull_request: shapes.pullSummary(comment.thread.pr),
    comment: shapes.reviewComment(comment),
  }),
  pull_request_review_thread: (thread) => ({
    pull_request: shapes.pullSummary(thread.pr),
    thread: { node_id: thread.id, comments: thread.comments.map(shapes.reviewComment) },
  }),
  check_run: (check) => ({ check_run: { ...ci.checkRun(check), check_suite: ci.checkSuite(check.suite) } }),
  check_suite: (suite) => ({ check_suite: ci.checkSuite(suite) }),
  workflow_run: (run) => {
    const { id, name, path } = run.workflow;
    return { workflow_run: ci.run(run), workflow: name ? { id, name, path } : null };
  },
  status: (status, repo) => ({
    ...ci.status(repo, status),
    sha: status.sha,
    name: repo.fullName,
    branches: [],
  }),
  deployment_status: (status, repo) => ({
    deployment: ci.deployment(repo, status.deployment),
    deployment_status: ci.deploymentStatus(repo, status),
  }),
  repository: ({ from }) => ({ changes: { repository: { name: { from } } } }),
};

export class Webhooks {
  /** Where deliveries go. With none, there are no webhooks. */
  url = null;
  secret = `whsec-${randomUUID()}`;
  form = false;
  /** What the App or the hook is subscribed to. */
  events = [...Object.keys(PAYLOADS), 'deployment'];
  /** Each has `id, event, payload`, and the `statuses` that it was answered with (0: no answer). */
  deliveries = [];
  /** When to send a delivery: a delay in milliseconds for each copy. */
  plan = () => [0];
  #sending = new Set();

  constructor(github) {
    this.github = github;
  }

  announce({ repo, event, action, by, subject }) {
    if (!this.url || !this.events.includes(event)) return;
    this.send(event, {
      action,
      ...PAYLOADS[event](subject, repo),
      repository: shapes.repository(repo),
      sender: shapes.user(this.github, by),
      installation: { id: this.github.auth.installationOf(repo.owner) },
    });
  }

  async send(event, payload) {
    const delivery = { id: randomUUID(), event, payload, statuses: [] };
    this.deliveries.push(delivery);
    await Promise.all(this.plan(delivery).map((delay) => this.redeliver(delivery, delay)));
    return delivery;
  }

  async redeliver(delivery, delayMs = 0) {
    const sending = delayMs ? sleep(delayMs).then(() => this.#post(delivery)) : this.#post(delivery);
    this.#sending.add(sending);
    delivery.statuses.push(await sending);
    this.#sending.delete(sending);
    return delivery;
  }

  async idle() {
    while (this.#sending.size) await Promise.all(this.#sending);
  }

  #post({ id, event, payload }) {
    if (!this.url) return Promise.resolve(0);
    const json = JSON.stringify(payload);
    const body = this.form ? new URLSearchParams({ payload: json }).toString() : json;
    const headers = {
      'content-type': this.form ? 'application/x-www-form-urlencoded' : 'application/json',
      'user-agent': 'GitHub-Hookshot/stand-in',
      'x-github-event': event,
      'x-github-delivery': id,
      'x-hub-signature-256': `sha256=${createHmac('sha256', this.secret).update(body).digest('hex')}`,
    };
    return new Promise((resolve) => {
      const options = {
        method: 'POST',
        headers,
        agent: false,
        signal: AbortSignal.timeout(DELIVERY_TIMEOUT_MS),
      };
      httpRequest(this.url, options, (response) => resolve(response.resume().statusCode))
        .on('error', () => resolve(0))
        .end(body);
    });
  }
}
