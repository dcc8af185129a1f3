// A workflow run, which is also its own check suite. A job is also its own check run.
import { realEnding, scriptedEnding } from './jobs.mjs';
import { Refusal, nextId, timestamp } from './values.mjs';

export const ACTIONS_APP = { id: 15368, slug: 'github-actions' };

const WITHOUT_JOBS = {
  ghost: 'startup_failure',
  bad_workflow: 'startup_failure',
  needs_approval: 'action_required',
};
const BY_SEVERITY = ['failure', 'cancelled', 'success', 'skipped'];

const passed = (job) => ['success', 'skipped'].includes(job.conclusion);

export class Run {
  id = nextId();
  suiteId = nextId();
  app = ACTIONS_APP;
  attempt = 1;
  status = 'queued';
  conclusion = null;
  createdAt = timestamp();
  updatedAt = this.createdAt;
  /** The jobs of every attempt. */
  allJobs = [];

  constructor(repo, workflow, { event, sha, branch, by, pr, tree = sha }) {
    Object.assign(this, { workflow, event, sha, branch, by, tree, number: repo.ci.runs.length + 1 });
    Object.defineProperties(this, { repo: { value: repo }, pr: { value: pr } });
  }

  get jobs() {
    return this.allJobs.filter((job) => job.attempt === this.attempt);
  }

  #announce(action) {
    this.updatedAt = timestamp();
    this.repo.emit('workflow_run', action, this.by, this);
    if (action === 'completed') this.repo.emit('check_suite', action, this.by, this);
  }

  #addJob(fields) {
    const blank = { status: 'in_progress', conclusion: null, steps: [], annotations: [], log: null };
    const job = {
      ...blank,
      startedAt: timestamp(),
      completedAt: null,
      ...fields,
      id: nextId(),
      attempt: this.attempt,
    };
    this.allJobs.push(Object.defineProperty(job, 'suite', { value: this }));
    this.repo.ci.checksById.set(job.id, job);
    this.repo.emit('check_run', 'created', this.by, job);
  }

  #endJob(job, ending) {
    Object.assign(job, ending, { status: 'completed', completedAt: timestamp() });
    this.repo.emit('check_run', 'completed', this.by, job);
  }

  #complete(conclusion) {
    Object.assign(this, { status: 'completed', conclusion });
    this.#announce('completed');
  }

  /** Begins an attempt. `kept` are the last attempt's jobs that need not run again. */
  start(outcome, kept = []) {
    if (WITHOUT_JOBS[outcome]) return this.#complete(WITHOUT_JOBS[outcome]);
    Object.assign(this, { status: 'in_progress', conclusion: null, startedAt: timestamp() });
    this.#announce('requested');
    const earlier = this.allJobs.filter((job) => job.attempt === this.attempt - 1).map((job) => job.name);
    const declared = earlier.length ? earlier : this.workflow.jobs.map((job) => job.name);
    for (const name of outcome.jobs ? Object.keys(outcome.jobs) : declared) {
      this.#addJob(kept.find((job) => job.name === name) ?? { name });
    }
    return this.finish(outcome);
  }

  /** Ends the jobs that are still running. Scripted ones end before this returns. */
  finish(outcome = 'real') {
    return this.repo.ci.track(this.#work(outcome));
  }

  async #work(outcome) {
    for (const job of this.jobs.filter(({ status }) => status !== 'completed')) {
      const own = outcome.jobs ? (outcome.jobs[job.name] ?? 'real') : outcome;
      const others = this.jobs.filter((other) => other !== job);
      // A job that needs others is created only when they have ended.
      if (own === 'summary') job.startedAt = timestamp();
      if (own === 'real') this.#endJob(job, await this.#really(job));
      else if (own !== 'hold') this.#endJob(job, scriptedEnding(own, others));
    }
    if (this.jobs.some((job) => job.status !== 'completed')) return;
    this.#complete(BY_SEVERITY.find((conclusion) => this.jobs.some((job) => job.conclusion === conclusion)));
  }

  #really({ name }) {
    const declared = this.workflow.jobs;
    const definition = declared.find((job) => job.name === name) ?? declared[0];
    const needs = [definition.needs ?? []].flat().map((key) => declared.find((job) => job.key === key).name);
    const blocked = this.jobs.some((job) => needs.includes(job.name) && job.conclusion !== 'success');
    if (blocked && !definition.if?.includes('always()')) return scriptedEnding('skipped');
    return realEnding(definition, this);
  }

  rerun(outcome, { failedOnly = true } = {}) {
    if (this.status !== 'completed') throw new Refusal(403, 'This workflow is already running');
    if (this.conclusion === 'startup_failure') throw new Refusal(403, 'This workflow run cannot be retried');
    const kept = failedOnly ? this.jobs.filter(passed) : [];
    this.attempt += 1;
    return this.start(outcome ?? this.repo.ci.outcomeFor(this), kept);
  }
}
