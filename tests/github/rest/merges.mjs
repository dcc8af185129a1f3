// The two ways to merge a pull request.
import { randomUUID } from 'node:crypto';
import { Refusal, found } from '../model/values.mjs';
import { pullOf } from './pulls.mjs';
import { Reply, route } from './route.mjs';

function checkMethod(pr, method) {
  const forbids = (rule) => (method === 'merge' && rule.linear) || rule.methods?.includes(method) === false;
  if (!pr.repo.settings[method] || pr.rules.some(forbids))
    throw new Refusal(405, `The merge method ${method} is not allowed on this repository.`);
}

function merge(call) {
  const pr = pullOf(call);
  const { sha, merge_method: method = 'merge' } = call.body ?? {};
  if (pr.stack) throw new Refusal(403, 'Merging stacked PRs via this endpoint is not supported.');
  pr.checkMergeable(sha, call.caller);
  if (pr.hasQueue) throw new Refusal(405, 'Changes must be made through the merge queue');
  checkMethod(pr, method);
  pr.merge({ by: call.caller.login, method });
  return { merged: true, sha: pr.mergeCommit, message: 'Pull Request successfully merged' };
}

const result = (status, message, details) => ({ status, details: { message, ...details } });

const merged = (pr) => result('merged', 'Pull request is merged.', { sha: pr.mergeCommit });
const enqueued = () => result('enqueued', 'Pull request is in the merge queue.');

/** It takes every open layer below along. */
function carryOut(pr, caller, { sha, merge_method: method }) {
  const layers = (pr.stack?.layers.slice(0, pr.stack.layers.indexOf(pr)) ?? []).filter((one) => !one.merged);
  for (const layer of layers) layer.checkMergeable(undefined, caller);
  pr.checkMergeable(sha, caller);
  if (pr.hasQueue && method) throw new Refusal(422, 'Custom merge params are not supported with a merge queue');
  if (!pr.hasQueue) checkMethod(pr, method ?? 'merge');
  for (const layer of [...layers, pr]) layer[pr.hasQueue ? 'enqueue' : 'merge']({ by: caller.login, method });
  return pr.merged ? merged(pr) : enqueued();
}

function mergeAsync(call) {
  const pr = pullOf(call);
  const body = call.body ?? {};
  if (pr.merged || pr.queued) return pr.merged ? merged(pr) : enqueued();
  if (pr.state !== 'open' || pr.draft) return new Reply(400, result('failed', 'Pull request is not ready.'));
  const uuid = randomUUID();
  try {
    pr.asyncMerges.set(uuid, carryOut(pr, call.caller, body));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    pr.asyncMerges.set(uuid, result('failed', error.message));
  }
  const options = { merge_method: body.merge_method ?? 'default', merge_action: 'default' };
  return new Reply(202, result('pending', 'Merge request enqueued.', { uuid, ...options, expected_head_sha: pr.head }));
}

export default [
  route('pulls/merge', 'PUT ~/pulls/{pull_number}/merge', 'contents=write', merge),
  route('pulls/merge-async', 'PUT ~/pulls/{pull_number}/merge-async', 'contents=write', mergeAsync),
  route('pulls/get-merge-async-result', 'GET ~/pulls/{pull_number}/merge-async/{uuid}', 'contents=write', (call) =>
    found(pullOf(call).asyncMerges.get(call.params.uuid)),
  ),
];
