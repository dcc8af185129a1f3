// What GitHub concludes about a pull request from git, its checks, its reviews and the base's rules.

const PASSING = ['success', 'skipped', 'neutral'];

/** A rule's checks, each written as a name or as `{context, appId}`. */
export function requiredChecks(rule) {
  return (rule.checks ?? []).map((check) => (typeof check === 'string' ? { context: check } : check));
}

/** Each reviewer's last approval or request for changes. */
export function opinions(pr, writersOnly = true) {
  const last = new Map();
  for (const review of pr.reviews) {
    if (review.state !== 'COMMENTED' && (!writersOnly || pr.repo.canWrite(review.by)))
      last.set(review.by, review);
  }
  return [...last.values()].filter((review) => review.state !== 'DISMISSED');
}

function reviewDecision(pr) {
  const states = opinions(pr).map((review) => review.state);
  const needed = Math.max(0, ...pr.rules.map((rule) => rule.approvals ?? Number(rule.codeOwners ?? 0)));
  if (needed === 0) return null;
  if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
  return states.length >= needed ? 'APPROVED' : 'REVIEW_REQUIRED';
}

/** The newest result under each name, as `{name, appId, passed}`. */
function results(pr) {
  const { ci } = pr.repo;
  const checks = new Map(
    ci.rollup(pr.head).map((check) => [`${check.suite.workflow?.id} ${check.name}`, check]),
  );
  return [
    ...[...checks.values()].map(({ name, suite, conclusion }) => ({
      name,
      appId: suite.app.id,
      passed: PASSING.includes(conclusion),
    })),
    ...ci.statuses(pr.head).map(({ context, state }) => ({ name: context, passed: state === 'success' })),
  ];
}

function isMet({ context, appId }, reported) {
  const named = reported.filter((result) => result.name === context && (!appId || result.appId === appId));
  return named.length > 0 && named.every((result) => result.passed);
}

function hasUnsignedCommit(pr) {
  const headers = pr.repo.git('rev-list', '--header', `${pr.repo.head(pr.base)}..${pr.head}`);
  return headers.split('\0').some((commit) => commit && !commit.includes('\ngpgsig '));
}

function isDeployed({ repo, head }, environment) {
  const deployment = repo.deployments.find((one) => one.sha === head && one.environment === environment);
  return deployment?.statuses.at(-1)?.state === 'success';
}

export const mayPush = (rules, { login }) => rules.every((rule) => rule.pushers?.includes(login) ?? true);

/** BLOCKED depends on who asks: it can mean only that this credential may not merge. */
function isBarred(pr, caller) {
  const editsWorkflow = pr.comparison.files.some(({ path }) => path.startsWith('.github/workflows/'));
  return !mayPush(pr.rules, caller) || (editsWorkflow && !caller.may('workflows=write'));
}

function blocks(rule, pr, reported) {
  return (
    rule.locked ||
    !requiredChecks(rule).every((check) => isMet(check, reported)) ||
    (rule.resolveThreads && pr.threads.some((thread) => !thread.resolved)) ||
    rule.deployments?.some((environment) => !isDeployed(pr, environment)) ||
    (rule.signatures && hasUnsignedCommit(pr))
  );
}

function status(pr, decision, caller) {
  if (pr.state !== 'open') return 'UNKNOWN';
  if (!pr.comparison.tree) return 'DIRTY';
  if (pr.draft) return 'DRAFT';
  if (pr.comparison.behind && !pr.hasQueue && pr.rules.some((rule) => rule.strict)) return 'BEHIND';
  const reported = results(pr);
  if ((decision ?? 'APPROVED') !== 'APPROVED' || pr.rules.some((rule) => blocks(rule, pr, reported)))
    return 'BLOCKED';
  if (caller && isBarred(pr, caller)) return 'BLOCKED';
  return reported.every((result) => result.passed) ? 'CLEAN' : 'UNSTABLE';
}

/** With no caller, it is the view of a person who may merge. */
export function mergeState(pr, caller) {
  const decision = reviewDecision(pr);
  const mergeStateStatus = status(pr, decision, caller);
  const mergeable = { UNKNOWN: 'UNKNOWN', DIRTY: 'CONFLICTING' }[mergeStateStatus] ?? 'MERGEABLE';
  return { mergeable, mergeStateStatus, reviewDecision: decision, ...pr.forced };
}
