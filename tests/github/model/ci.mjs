// A repository's CI: Actions, other Apps' checks, and commit statuses.
import { setTimeout as sleep } from 'node:timers/promises';
import { Run } from './run.mjs';
import { listensTo } from './triggers.mjs';
import { Refusal, found, nextId, timestamp } from './values.mjs';
import { Workflows } from './workflows.mjs';

export class Ci {
  runs = [];
  checksById = new Map();
  /** How long after an event its runs appear. */
  lagMs = 0;
  /** The file names of workflows that someone has switched off. */
  disabled = new Set();
  #commits = new Map();
  #expected = new Map();
  #script = () => undefined;
  #working = new Set();

  constructor(repo) {
    this.repo = repo;
    this.workflows = new Workflows(repo.bare);
  }

  #on(sha) {
    if (!this.#commits.has(sha)) this.#commits.set(sha, { suites: [], statuses: [] });
    return this.#commits.get(sha);
  }

  knows(sha) {
    return this.#commits.has(sha);
  }

  suites(sha) {
    return this.#commits.get(sha)?.suites ?? [];
  }

  /** The latest attempt's check runs, in every suite. */
  checks(sha) {
    return this.suites(sha).flatMap((suite) => suite.jobs);
  }

  /** The check runs that a pull request shows. */
  rollup(sha) {
    return this.checks(sha).filter((check) => !check.suite.hidden);
  }

  statusHistory(sha) {
    return this.#commits.get(sha)?.statuses ?? [];
  }

  statuses(sha) {
    return [...new Map(this.statusHistory(sha).map((status) => [status.context, status])).values()];
  }

  script(choose) {
    this.#script = choose;
  }

  expect(branch, outcomes) {
    this.#expected.set(branch, [...(this.#expected.get(branch) ?? []), ...outcomes]);
  }

  outcomeFor({ workflow, event, sha, branch, pr, attempt = 1 }) {
    if (pr?.fork?.held && event === 'pull_request' && attempt === 1) return 'needs_approval';
    const next = this.#expected.get(branch)?.shift();
    return next ?? this.#script({ workflow: workflow.name, event, sha, branch, attempt }) ?? 'real';
  }

  track(work) {
    const tracked = work
      .catch((error) => this.repo.github.violations.push(`CI broke: ${error.stack}`))
      .finally(() => this.#working.delete(tracked));
    this.#working.add(tracked);
    return tracked;
  }

  async idle() {
    while (this.#working.size) await Promise.all(this.#working);
  }

  #launch(workflow, cause, outcome) {
    if (outcome === 'none') return undefined;
    const run =
      outcome === 'ghost'
        ? new Run(this.repo, this.workflows.ghost, { ...cause, event: 'push' })
        : new Run(this.repo, workflow, cause);
    this.runs.push(run);
    this.#on(cause.sha).suites.push(run);
    run.start(outcome);
    return run;
  }

  #start(workflow, cause) {
    const outcome = workflow.broken ? 'bad_workflow' : this.outcomeFor({ workflow, ...cause });
    if (this.lagMs) this.track(sleep(this.lagMs).then(() => this.#launch(workflow, cause, outcome)));
    else this.#launch(workflow, cause, outcome);
  }

  /** Where an event's workflows are read from, and what they check out. */
  #treeFor({ event, sha, pr }) {
    if (event === 'pull_request_target') return this.repo.head();
    // GitHub cannot make the test merge of a conflicted pull request, so it runs nothing on it.
    return pr?.comparison.behind ? pr.comparison.tree : sha;
  }

  trigger(cause) {
    const tree = this.#treeFor(cause);
    for (const workflow of tree ? this.workflows.at(tree) : []) {
      if (listensTo(this.repo, workflow, cause)) this.#start(workflow, { ...cause, tree });
    }
  }

  /** A workflow of the default branch, by id or file name. */
  workflow(key) {
    const matches = ({ id, path }) => String(id) === key || path.endsWith(`/${key}`);
    return found(this.workflows.at(this.repo.head()).find(matches));
  }

  dispatch(key, branch, by) {
    const workflow = this.workflow(key);
    const cause = { event: 'workflow_dispatch', sha: this.repo.head(branch), branch, by };
    if (!cause.sha) throw new Refusal(422, `No ref found for: ${branch}`);
    if (!listensTo(this.repo, workflow, cause))
      throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
    this.#start(workflow, cause);
  }

  /** Starts one more run on a commit. A `hidden` one is left out of the rollup, and so of GitHub's verdict. */
  add(sha, outcome, { name = 'CI', event, hidden } = {}) {
    const pr = this.repo.pulls.find((pull) => pull.head === sha);
    const cause = { sha, pr, hidden, branch: pr?.branch ?? this.repo.defaultBranch, by: 'alice' };
    cause.event = event ?? (pr ? 'pull_request' : 'push');
    return this.#launch(this.workflows.named(sha, name, event), cause, outcome);
  }

  status(sha, context, state, { description = `The build is ${state}`, by = 'other-ci[bot]', url } = {}) {
    // A real build takes over a second to fail again, and GitHub's times are whole seconds.
    const failed = this.#on(sha).statuses.findLast((each) => each.context === context && each.state === 'failure');
    const earliest = state === 'failure' && failed ? Date.parse(failed.at) + 1000 : 0;
    const status = { id: nextId(), sha, context, state, description, by, url, at: timestamp(Math.max(Date.now(), earliest)) };
    this.#on(sha).statuses.push(status);
    this.repo.emit('status', undefined, by, status);
  }

  /** Another App's suite on a commit. One with no checks stays queued, as on GitHub. */
  suite(sha, { app = 'other-ci', appId = 777 } = {}) {
    const { suites } = this.#on(sha);
    if (!suites.some((suite) => suite.app.slug === app)) {
      const times = { createdAt: timestamp(), updatedAt: timestamp() };
      const state = { status: 'queued', conclusion: null, jobs: [] };
      suites.push({
        suiteId: nextId(),
        repo: this.repo,
        sha,
        app: { id: appId, slug: app },
        ...state,
        ...times,
      });
    }
    return suites.find((suite) => suite.app.slug === app);
  }

  /** Reports another App's check run; a null conclusion leaves it in progress. */
  check(sha, name, conclusion, { summary = null, annotations = [], ...app } = {}) {
    const suite = this.suite(sha, app);
    const status = conclusion ? 'completed' : 'in_progress';
    const times = { startedAt: timestamp(), completedAt: conclusion && timestamp() };
    const check = { id: nextId(), suite, name, status, conclusion, summary, annotations, ...times };
    const jobs = [...suite.jobs.filter((other) => other.name !== name), check];
    const decisive =
      jobs.find((job) => !job.conclusion) ?? jobs.find((job) => job.conclusion !== 'success') ?? check;
    Object.assign(suite, {
      jobs,
      status: decisive.status,
      conclusion: decisive.conclusion,
      updatedAt: timestamp(),
    });
    this.checksById.set(check.id, check);
    this.repo.emit('check_run', conclusion ? 'completed' : 'created', `${suite.app.slug}[bot]`, check);
    return check;
  }
}
