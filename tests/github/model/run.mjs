// A workflow run, which is also its own check suite. A job is also its own check run.
import { githubContext, holds } from './expressions.mjs';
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

const worst = (jobs) => BY_SEVERITY.find((conclusion) => jobs.some((job) => job.conclusion === conclusion));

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
  /** The names of jobs that are not created until those that they need have ended. */
  #awaited = [];
  #github;

  constructor(repo, workflow, cause) {
    const { event, sha, branch, by, pr, tree = sha, hidden = event === 'workflow_dispatch' } = cause;
    this.#github = githubContext(repo, cause);
    Object.assign(this, { workflow, event, sha, branch, by, tree, hidden, number: repo.ci.runs.length + 1 });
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
      const done = kept.find((job) => job.name === name);
      if (done || outcome.jobs || this.#needed(name).length === 0) this.#addJob(done ?? { name });
      else this.#awaited.push(name);
    }
    this.#addAwaited();
    return this.finish(outcome);
  }

  #definition(name) {
    return this.workflow.jobs.find((job) => job.name === name);
  }

  /** The definitions of the jobs that one needs. */
  #needed(name) {
    return this.workflow.jobs.filter(({ key }) => this.#definition(name)?.needs.includes(key));
  }

  #job({ name }) {
    return this.jobs.find((job) => job.name === name);
  }

  #addAwaited() {
    const due = this.#awaited.filter((name) => this.#needed(name).every((one) => this.#job(one)?.conclusion));
    this.#awaited = this.#awaited.filter((name) => !due.includes(name));
    for (const name of due) this.#addJob({ name });
  }

  #context(name) {
    const needed = this.#needed(name).filter((one) => this.#job(one));
    const resultOf = (key) => worst(needed.filter((one) => one.key === key).map((one) => this.#job(one)));
    return {
      github: this.#github,
      runner: { os: 'Linux' },
      matrix: this.#definition(name)?.matrix,
      needs: Object.fromEntries(needed.map(({ key }) => [key, { result: resultOf(key) }])),
      results: needed.map(({ key }) => resultOf(key)),
    };
  }

  /** Ends the jobs that are still running. Scripted ones end before this returns. */
  finish(outcome = 'real') {
    return this.repo.ci.track(this.#work(outcome));
  }

  async #work(outcome) {
    // The list grows as jobs become due.
    for (const job of this.allJobs) {
      if (job.status === 'completed') continue;
      const own = outcome.jobs?.[job.name] ?? this.#unscripted(job, outcome.jobs ? 'real' : outcome);
      const others = this.jobs.filter((other) => other !== job);
      // A job that needs others is created only when they have ended.
      if (own === 'summary') job.startedAt = timestamp();
      if (own === 'real') this.#endJob(job, await this.#really(job));
      else if (own !== 'hold') this.#endJob(job, scriptedEnding(own, others));
      this.#addAwaited();
    }
    if (this.jobs.every((job) => job.status === 'completed')) this.#complete(worst(this.jobs));
  }

  #unscripted({ name }, outcome) {
    return holds(this.#definition(name)?.if, this.#context(name)) ? outcome : 'skipped';
  }

  #really({ name }) {
    return realEnding(this.#definition(name) ?? this.workflow.jobs[0], this, this.#context(name));
  }

  rerun(outcome, { failedOnly = true } = {}) {
    if (this.status !== 'completed') throw new Refusal(403, 'This workflow is already running');
    if (this.conclusion === 'startup_failure') throw new Refusal(403, 'This workflow run cannot be retried');
    const stands = (job) => !job || (passed(job) && this.#needed(job.name).every((one) => stands(this.#job(one))));
    const kept = failedOnly ? this.jobs.filter(stands) : [];
    this.attempt += 1;
    return this.start(outcome ?? this.repo.ci.outcomeFor(this), kept);
  }
}
