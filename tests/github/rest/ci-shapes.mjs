// Runs, jobs, checks, statuses and deployments as REST and webhooks show them.
import { apiUrl, app, identity, links, repository, user } from './shapes.mjs';

function pullRequests({ pr }) {
  if (!pr || pr.fork) return [];
  const repo = { id: pr.repo.id, name: pr.repo.name, url: apiUrl(pr.repo) };
  const head = { ref: pr.branch, sha: pr.head, repo };
  const base = { ref: pr.base, sha: pr.baseAtPush, repo };
  return [{ id: pr.id, number: pr.number, url: `${repo.url}/pulls/${pr.number}`, head, base }];
}

function progress(suite) {
  const { sha, status, conclusion, createdAt } = suite;
  return {
    head_branch: suite.branch ?? null,
    head_sha: sha,
    head_commit: { id: sha, tree_id: sha, message: '', timestamp: createdAt, author: null, committer: null },
    status,
    conclusion,
    pull_requests: pullRequests(suite),
    repository: repository(suite.repo),
    created_at: createdAt,
    updated_at: suite.updatedAt,
  };
}

export function workflow(repo, { id, name, path, file }) {
  const url = `${apiUrl(repo)}/actions/workflows/${id}`;
  const state = repo.ci.disabled.has(file) ? 'disabled_manually' : 'active';
  const times = { created_at: repo.createdAt, updated_at: repo.createdAt };
  return { ...identity('W', id), ...links(url, 'html badge'), url, name, path, state, ...times };
}

export function run(subject) {
  const { id, repo, workflow } = subject;
  const url = `${apiUrl(repo)}/actions/runs/${id}`;
  return {
    ...identity('WFR', id),
    ...progress(subject),
    ...links(url, 'jobs logs check_suite artifacts cancel rerun workflow'),
    url,
    html_url: `${repo.url}/actions/runs/${id}`,
    name: workflow.name,
    path: workflow.path,
    workflow_id: workflow.id,
    display_title: subject.pr?.title ?? workflow.name,
    event: subject.event,
    actor: user(repo.github, subject.by),
    run_number: subject.number,
    run_attempt: subject.attempt,
    run_started_at: subject.startedAt ?? subject.createdAt,
    check_suite_id: subject.suiteId,
    head_repository: repository(repo),
  };
}

export function checkSuite(suite) {
  const url = `${apiUrl(suite.repo)}/check-suites/${suite.suiteId}`;
  return {
    ...identity('CS', suite.suiteId),
    ...progress(suite),
    url,
    check_runs_url: `${url}/check-runs`,
    app: app(suite.repo.github, suite.app),
    before: null,
    after: suite.sha,
    latest_check_runs_count: suite.jobs.length,
  };
}

function check({ id, suite, name, status, conclusion, startedAt, completedAt }) {
  const path = suite.workflow ? `actions/runs/${suite.id}/job/${id}` : `runs/${id}`;
  const times = { started_at: startedAt, completed_at: completedAt };
  return {
    ...identity('CR', id),
    name,
    status,
    conclusion,
    head_sha: suite.sha,
    html_url: `${suite.repo.url}/${path}`,
    ...times,
  };
}

export function job(subject) {
  const { id, suite, steps, startedAt, completedAt } = subject;
  const base = apiUrl(suite.repo);
  const taken = steps.length > 0 || subject.status !== 'completed';
  return {
    ...check(subject),
    url: `${base}/actions/jobs/${id}`,
    check_run_url: `${base}/check-runs/${id}`,
    run_url: `${base}/actions/runs/${suite.id}`,
    run_id: suite.id,
    run_attempt: subject.attempt,
    workflow_name: suite.workflow.name,
    head_branch: suite.branch,
    created_at: startedAt,
    steps: steps.map((step, index) => ({
      ...step,
      number: index + 1,
      started_at: startedAt,
      completed_at: step.conclusion && completedAt,
    })),
    labels: ['ubuntu-latest'],
    runner_id: taken ? 1 : 0,
    runner_name: taken ? 'GitHub Actions 1' : '',
    runner_group_id: 0,
    runner_group_name: taken ? 'GitHub Actions' : '',
  };
}

export function checkRun(subject) {
  const { id, suite, summary = null, annotations } = subject;
  const url = `${apiUrl(suite.repo)}/check-runs/${id}`;
  return {
    ...check(subject),
    url,
    details_url: check(subject).html_url,
    external_id: '',
    check_suite: { id: suite.suiteId },
    app: app(suite.repo.github, suite.app),
    output: {
      title: null,
      summary,
      text: null,
      annotations_count: annotations.length,
      ...links(url, 'annotations'),
    },
    pull_requests: pullRequests(suite),
  };
}

export function annotation({ suite }, message) {
  const place = { path: '.github', start_line: 1, end_line: 1, start_column: null, end_column: null };
  const href = `${suite.repo.url}/blob/${suite.sha}/.github`;
  return { ...place, blob_href: href, annotation_level: 'failure', title: '', message, raw_details: '' };
}

const made = (repo, { by, at }) => ({ creator: user(repo.github, by), created_at: at, updated_at: at });

export function status(repo, subject) {
  const { id, sha, context, state, description } = subject;
  const urls = {
    url: `${apiUrl(repo)}/statuses/${sha}`,
    target_url: subject.url ?? `https://ci.example.com/${id}`,
    avatar_url: null,
  };
  return { ...identity('SC', id), ...made(repo, subject), ...urls, context, state, description };
}

export function deployment(repo, subject) {
  const { id, sha, environment } = subject;
  const url = `${apiUrl(repo)}/deployments/${id}`;
  const fields = { url, sha, ref: sha, environment, task: 'deploy', payload: {}, description: null };
  return { ...identity('DE', id), ...made(repo, subject), ...links(url, 'statuses repository'), ...fields };
}

export function deploymentStatus(repo, subject) {
  const parent = `${apiUrl(repo)}/deployments/${subject.deployment.id}`;
  return {
    ...identity('DES', subject.id),
    ...made(repo, subject),
    url: `${parent}/statuses/${subject.id}`,
    deployment_url: parent,
    repository_url: apiUrl(repo),
    state: subject.state,
    description: '',
    environment: subject.deployment.environment,
    environment_url: subject.url,
    target_url: subject.url,
  };
}
