import { call, sessionPath } from './api.js';
import { changesForm, pauseButton, restartButton, resumeButton, stopButton } from './controls.js';
import { badge, card, h, icon, paint } from './dom.js';
import { inline, markdown } from './markdown.js';
import { timeline, verdictTone } from './timeline.js';
import { dollars, label, tone, when, withCommands } from './words.js';

/** @typedef {import('./api.js').Session} Session @typedef {import('./dom.js').Child} Child */

const RESULTS = { qa: 'QA evidence', reviewer: 'Review', builder: 'Builder’s account', planner: 'Plan' };
/** @type {Record<string, string>} */
const STATES = { done: 'Done', current: 'Now', held: 'Paused', ended: 'Ended here', ahead: '' };
/** @type {Record<string, 'check' | 'pause' | 'cross'>} */
const MARKS = { done: 'check', held: 'pause', ended: 'cross' };

/** @param {Session} session @param {string} githubUrl */
function heading(session, githubUrl) {
  /** @param {string} name @param {string} path @param {?number} number */
  const link = (name, path, number) => number !== null && h('a', {
    href: `${githubUrl}/${session.owner}/${session.repo}/${path}/${number}`,
    target: '_blank', rel: 'noreferrer', 'data-key': path,
  }, `${name} #${number}`, icon('out'));
  return [
    h('h1', {}, session.title || session.ref),
    h('p', 'meta', h('span', 'ref', `${session.owner}/${session.repo}`),
      link('Ticket', 'issues', session.issue_number), link('Pull request', 'pull', session.pr_number)),
  ];
}

/** @param {Session} session */
const why = (session) => [
  h('div', 'why-head', h('h2', {}, h('span', 'dot'), session.label),
    h('code', { title: 'The code that ship_why gives' }, session.diagnosis)),
  h('p', 'why-detail', session.detail),
  h('p', 'why-next', h('strong', {}, 'To do: '), ...withCommands(session.next_step)),
];

/** @param {Session} session */
const stages = ({ pipeline, hold_role: role }) =>
  pipeline.map(({ stage, state }) =>
    h('li', { class: state, 'aria-current': !/done|ahead/.test(state) && 'step' },
      h('span', 'mark', state in MARKS && icon(MARKS[state])),
      h('span', 'stage-name', stage === 'accept' ? 'Merge' : label(stage)),
      h('span', 'stage-state', state === 'held' && role ? `${label(role)} hold` : STATES[state])));

/** @param {string} title @param {import('./api.js').Result} result */
const resultCard = (title, { outcome, summary, plan, acceptance, findings, checks }) =>
  card(title, badge(verdictTone(outcome), label(outcome)),
    markdown(summary),
    plan && markdown(plan),
    !!acceptance?.length && h('div', 'prose', h('h3', {}, 'Acceptance'),
      h('ul', {}, ...acceptance.map((criterion) => h('li', {}, ...inline(criterion))))),
    h('ul', 'evidence',
      ...(findings ?? []).map(({ file, problem }) =>
        h('li', {}, h('div', {}, file && h('code', {}, file), markdown(problem)))),
      ...(checks ?? []).map(({ criterion, passed, evidence }) =>
        h('li', passed ? 'good' : 'bad',
          h('span', { class: 'mark', role: 'img', 'aria-label': passed ? 'Passed' : 'Failed' },
            icon(passed ? 'check' : 'cross')),
          h('div', {}, h('strong', {}, ...inline(criterion)), markdown(evidence))))));

/** @param {Session} session */
function facts(session) {
  /** @type {[string, Child][]} */
  const rows = [
    ['Status', session.status_label],
    ['Spent', dollars(session.spent_usd)],
    ['Rounds', String(session.rounds)],
    ['Head', session.head_sha && h('code', {}, session.head_sha.slice(0, 7))],
    ['Base', session.base_ref && h('code', {}, session.base_ref)],
    ['Started', when(session.created_at)],
    ['By', session.created_by_user],
    [session.terminated_at ? 'Ended' : 'Deadline', when(session.terminated_at ?? session.deadline_at)],
  ];
  /** @param {string} title @param {string[]} lines */
  const remarks = (title, lines) =>
    lines.length > 0 && card(title, null, h('ul', 'remarks', ...lines.map((line) => h('li', {}, line))));
  return [
    card('Details', null, h('dl', 'facts', ...rows.filter(([, value]) => value)
      .flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]))),
    remarks('Warnings', session.warnings),
  ];
}

/** It follows the end of the output, unless the reader has scrolled up. */
function agentOutput() {
  const text = h('pre', { class: 'terminal', tabindex: '0' });
  const element = card('Agent output', badge('busy', 'Live'), text);
  /** @param {?string} tail */
  function update(tail) {
    const following = text.scrollHeight - text.scrollTop - text.clientHeight < 8;
    element.hidden = tail === null;
    paint(text, tail, () => [tail]);
    if (following) text.scrollTop = text.scrollHeight;
  }
  return { element, update };
}

/** @param {import('./api.js').Holder} holder @param {string} idOrRef @returns {import('./api.js').Page} */
export function sessionPage(holder, idOrRef) {
  let id = idOrRef;
  const changes = changesForm(() => id);
  const output = agentOutput();
  const history = timeline();
  const head = h('div', 'session-head');
  const verdict = h('div', { 'aria-live': 'polite' });
  const actions = h('div', 'actions');
  const top = h('section', { 'aria-label': 'Why' }, verdict, actions, changes.form);
  const pipeline = h('ol', { class: 'card pipeline', 'aria-label': 'Pipeline' });
  const results = h('div', 'stack');
  const side = h('aside', 'stack');

  /** @param {Session} session */
  function controls(session) {
    if (!session.live && /merge|closed/.test(session.status)) return [];
    if (holder.role !== 'operator') return [h('span', 'muted', 'Your token can only read.')];
    if (!session.live) return [restartButton(session)];
    return [session.status === 'paused' ? resumeButton(session) : pauseButton(session), changes.button,
      stopButton(session)];
  }

  async function refresh() {
    /** @type {Session} */
    const session = await call('GET', sessionPath(id));
    id = session.id;
    await history.update(session);
    document.title = `${session.ref} · ${session.label} · ship`;
    top.className = `card why ${tone(session)}`;
    paint(head, [session.title, session.pr_number], () => heading(session, holder.github_url));
    paint(verdict, [session.diagnosis, session.detail, session.next_step], () => why(session));
    paint(actions, [session.status, session.held_at], () => controls(session));
    paint(pipeline, [session.pipeline, session.hold_role], () => stages(session));
    paint(results, session.results, () => Object.entries(RESULTS)
      .map(([role, title]) => role in session.results && resultCard(title, session.results[role])));
    paint(side, { ...session, agent_output: null }, () => facts(session));
    output.update(session.agent_output);
  }

  const element = h('div', 'stack',
    h('div', {}, h('a', { class: 'back', href: '#/' }, icon('back'), 'Board'), head), top, pipeline,
    h('div', 'columns', h('div', 'stack', output.element, results, history.element), side));
  return { element, refresh, everyMs: 1000 };
}
