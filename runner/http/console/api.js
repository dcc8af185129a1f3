// The HTTP API, as docs/openapi.yaml describes it.

/**
 * @typedef {{name: string, role: string, github_url: string}} Holder
 * @typedef {{id: string, kind: string, ref: string, owner: string, repo: string,
 *   pr_number: ?number, issue_number: ?number, title: string, status: string, live: boolean,
 *   stage: string, diagnosis: string, label: string, needs_person: boolean, headline: string,
 *   detail: string, next_step: ?string,
 *   hold_role: ?string, held_at: ?string, rounds: number, spent_usd: number,
 *   created_by_user: string, created_at: string, updated_at: string, deadline_at: string,
 *   terminated_at: ?string, status_label: string, ending: ?string}} Summary
 * @typedef {{outcome: string, summary: string, plan?: string, acceptance?: string[],
 *   findings?: {file: string, problem: string}[],
 *   checks?: {criterion: string, passed: boolean, evidence: string}[]}} Result
 * @typedef {Summary & {head_sha: string, base_ref: string, notes: string[], warnings: string[],
 *   pipeline: {stage: string, state: string}[], iterations: number,
 *   results: Record<string, Result>, agent_output: ?string}} Session
 * @typedef {{n: number, kind: string, verdict: ?string, summary: ?string, detail: ?string,
 *   next_action: ?string, head: ?string,
 *   actor: ?string, cost_usd: number, cost_estimated: boolean, started_at: string,
 *   finished_at: ?string, artifacts: {kind: string, key: string}[]}} Iteration
 * @typedef {{element: HTMLElement, refresh: () => Promise<void>, everyMs: number}} Page
 */

const TOKEN_KEY = 'ship.token';
const TIMEOUT_MS = 15000;

export class ApiError extends Error {
  /** @param {number} status 0 if no reply came @param {string} message @param {string} hint */
  constructor(status, message, hint) {
    super(message);
    this.status = status;
    this.hint = hint;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;

/** @param {?string} token */
export function keepToken(token) {
  if (token) localStorage.setItem(TOKEN_KEY, encodeURIComponent(token));
  else localStorage.removeItem(TOKEN_KEY);
}

/**
 * The token travels in a header and never in a cookie, so no other site can send it.
 * @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>}
 */
export async function call(method, path, body) {
  let response;
  let reply;
  try {
    response = await fetch(`v1/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    reply = await response.json();
  } catch {
    throw new ApiError(0, 'the runner does not answer', 'Check that "ship serve" is running.');
  }
  if (!response.ok) {
    throw new ApiError(response.status, reply.error?.message ?? 'it failed', reply.error?.hint ?? '');
  }
  return reply;
}

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof ApiError)) throw error;
  return `${error.message.charAt(0).toUpperCase()}${error.message.slice(1)}. ${error.hint}`;
}

/** @param {string} idOrRef @param {...string} rest */
export const sessionPath = (idOrRef, ...rest) =>
  ['sessions', idOrRef, ...rest].map(encodeURIComponent).join('/');
