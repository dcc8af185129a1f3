import { call, explain, sessionPath } from './api.js';
import { badge, card, fill, h, toast } from './dom.js';
import { dollars, duration, label, when } from './words.js';

/** @typedef {import('./api.js').Iteration} Iteration */

/** @type {Record<string, string>} */
const KINDS = {
  start: 'Started', stop: 'Paused', resume: 'Resumed', abort: 'Aborted', instruct: 'Changes sent',
  override: 'Settings changed', deadline: 'Deadline passed', probe: 'Checked GitHub',
  inspect: 'Read the details', merge_base: 'Merge of the base', rerun: 'Re-run of CI',
  patch: 'Comparison with the fork', offer: 'Change for the author', carry: 'Move onto a new head',
  request_review: 'Request for review', open_pr: 'New pull request', plan: 'Planner', build: 'Builder',
  fix: 'Builder: failing checks', resolve: 'Builder: conflicts', feedback: 'Builder: review feedback',
  instruction: 'Builder: instruction', review: 'Reviewer',
};

/** @type {Record<string, string>} */
const TEXTS = { excerpt: 'Log excerpt', output: 'Agent output', diff: 'Diff', instruction: 'Instruction' };
// Steps that only lead to the next one.
const ROUTINE = /^(inspected|released|up_to_date|draft|un(planned|built|pushed|opened|reviewed|verified))$/;
const COLOURED_DIFF_LINES = 3000;

/** @param {?string} verdict */
export function verdictTone(verdict) {
  if (/^(ready|merged|pushed|planned|changed|approve|pass|passed|opened|marked_ready|done)$/.test(verdict ?? '')) return 'good';
  if (/fail|conflict|error|lost|timeout|refused/.test(verdict ?? '')) return 'bad';
  return /checkpoint|request_changes|rejected|limited|needs_|untested|quota|login/.test(verdict ?? '') ? 'warn' : 'quiet';
}

/** @param {string} diff */
function diffLines(diff) {
  const lines = diff.split(/(?<=\n)/);
  if (lines.length > COLOURED_DIFF_LINES) return [diff];
  return lines.map((line) => (/^[-+]/.test(line) ? h('span', line[0] === '+' ? 'added' : 'removed', line) : line));
}

/** A stored text, fetched when it is opened. @param {string} id @param {Iteration['artifacts'][0]} artifact */
function storedText(id, { kind, key }) {
  const body = h('pre', { tabindex: '0' }, 'Loading…');
  const details = h('details', {}, h('summary', {}, TEXTS[kind]), body);
  details.ontoggle = async () => {
    if (!details.open) return;
    try {
      const { text } = await call('GET', sessionPath(id, 'artifacts', kind, key));
      fill(body, kind === 'diff' ? diffLines(text) : [text]);
    } catch (error) {
      fill(body, [explain(error)]);
    }
  };
  return details;
}

/** @param {string} id @param {Iteration} step */
function entry(id, step) {
  const took = Date.parse(step.finished_at ?? step.started_at) - Date.parse(step.started_at);
  const texts = step.artifacts.filter(({ kind }) => kind in TEXTS);
  const routine = ROUTINE.test(step.verdict ?? '') || (step.kind === 'probe' && step.next_action === 'inspect');
  return h('li', `step ${step.actor ? 'busy' : verdictTone(step.verdict)}${routine ? ' routine' : ''}`,
    h('div', 'step-head', h('strong', {}, KINDS[step.kind] ?? label(step.kind)),
      !step.actor && step.verdict && badge(verdictTone(step.verdict), label(step.verdict)),
      h('p', 'meta',
        step.cost_usd > 0 && h('span', 'cost', `${step.cost_estimated ? 'about ' : ''}${dollars(step.cost_usd)}`),
        took >= 1000 && h('span', {}, duration(took)),
        step.head && h('span', 'ref', step.head.slice(0, 7)),
        when(step.started_at))),
    h('p', 'step-text', step.summary || step.detail),
    ...texts.map((artifact) => storedText(id, artifact)));
}

/** Steps are added and never redrawn, so that an open log stays open. */
export function timeline() {
  const list = h('ol', 'timeline');
  const older = h('button', { class: 'older', hidden: true }, 'Show earlier steps');
  let newest = 0;

  /** @param {string} id @param {string} cursor @returns {Promise<{items: Iteration[], next_cursor: ?string}>} */
  const fetchSteps = (id, cursor) => call('GET', `${sessionPath(id, 'iterations')}?cursor=${cursor}`);

  /** @param {string} id @param {Awaited<ReturnType<fetchSteps>>} page */
  function append(id, { items, next_cursor: cursor }) {
    list.append(...items.map((step) => entry(id, step)));
    older.hidden = !cursor;
    older.onclick = () => {
      older.hidden = true;
      fetchSteps(id, cursor ?? '').then((page) => append(id, page), (error) => {
        older.hidden = false;
        toast(explain(error), 'bad');
      });
    };
  }

  /** @param {import('./api.js').Session} session */
  async function update({ id, iterations }) {
    if (iterations <= newest) return;
    const page = await fetchSteps(id, '');
    const fresh = page.items.filter((step) => step.n > newest);
    if (fresh.length < page.items.length) {
      list.prepend(...fresh.map((step) => entry(id, step)));
    } else {
      list.replaceChildren();
      append(id, page);
    }
    newest = page.items[0]?.n ?? newest;
  }

  const everyStep = h('input', { type: 'checkbox', onchange: () => list.classList.toggle('whole') });
  return { element: card('Timeline', h('label', 'toggle', everyStep, 'Every step'), list, older), update };
}
