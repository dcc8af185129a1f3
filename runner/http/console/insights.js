import { call } from './api.js';
import { card, emptyState, h, paint } from './dom.js';
import { counted, dollars, label } from './words.js';

/**
 * @typedef {{day: string, outcomes: Record<string, number>, spent_usd: number, agent_runs: number}} Day
 * @typedef {{days: Day[], savings: {reason: string, runs_avoided: number}[],
 *   flakes: {owner: string, repo: string, check_name: string, signature: string, times: number}[]}} Insights
 * @typedef {{name: string, tone: string, of: (day: Day) => number}} Series
 */

/** @type {Record<string, string>} */
const SAVINGS = {
  ghost: 'Ghost run, with no workflow', untested: 'CI never tested the code', flake: 'Known flake',
  infra: 'Network, disk or runner fault', config: 'A secret or a token’s rights', billing: 'Actions billing',
  base_broken: 'Broken on the base branch too', no_change: 'An agent had already looked',
  superseded: 'Replaced by a newer run', not_code: 'Not about the code', unreadable: 'Nothing to read',
};
const SPANS = [7, 30, 90];
let span = 30;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {...string} statuses @returns {Series['of']} */
const ended = (...statuses) => (day) => sum(statuses.map((status) => day.outcomes[status] ?? 0));

/** @type {Series[]} */
const OUTCOMES = [
  { name: 'Ready or merged', tone: 'good', of: ended('ready_awaiting_human_merge', 'merged_externally', 'auto_merged') },
  { name: 'Handed over', tone: 'warn', of: ended('human_took_over') },
  { name: 'Out of time', tone: 'bad', of: ended('deadline_exceeded') },
  { name: 'Aborted or closed', tone: 'quiet', of: ended('aborted_by_user', 'pr_closed') },
];
/** @type {Series[]} */
const SPEND = [{ name: 'Spent', tone: 'busy', of: (day) => day.spent_usd }];

/** @param {Day} day */
const dayName = ({ day }) =>
  new Date(day).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** The next round number whose half is whole too. @param {number} most */
function axisTop(most) {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(most)));
  return unit * ([2, 4, 6, 8].find((step) => step * unit >= most) ?? 10);
}

/** @param {string} tone @param {'height' | 'width'} side @param {number} share */
function bar(tone, side, share) {
  const element = h('span', `fill ${tone}`);
  element.style[side] = `${share * 100}%`;
  return element;
}

/** @param {Day[]} days @param {Series[]} series @param {(value: number) => string} format */
function columns(days, series, format) {
  const top = axisTop(Math.max(...days.map((day) => sum(series.map(({ of }) => of(day))))));
  /** @param {Day} day */
  const column = (day) => {
    const present = series.filter(({ of }) => of(day) > 0);
    const text = `${dayName(day)}: ${present.map(({ name, of }) => `${name} ${format(of(day))}`).join(', ') || 'none'}`;
    return h('li', { title: text, 'aria-label': text }, ...present.map(({ tone, of }) => bar(tone, 'height', of(day) / top)));
  };
  return h('div', 'chart',
    h('div', { class: 'axis-y', 'aria-hidden': 'true' }, ...[top, top / 2, 0].map((value) => h('span', {}, format(value)))),
    h('ol', 'plot', ...days.map(column)),
    h('div', { class: 'axis-x', 'aria-hidden': 'true' },
      ...[0, days.length >> 1, days.length - 1].map((index) => h('span', {}, dayName(days[index])))));
}

/** @param {{name: string, note?: string, value: number}[]} rows largest first @param {string} tone */
const ranking = (rows, tone) =>
  h('ol', 'ranking', ...rows.map(({ name, note, value }) =>
    h('li', {}, h('span', 'ranking-name', name, note && h('span', 'ref', note)), h('strong', {}, value),
      h('span', 'track', bar(tone, 'width', value / rows[0].value)))));

/** @param {string} name @param {string} value @param {string} note */
const figure = (name, value, note) =>
  h('div', 'tile', h('span', 'tile-name', name), h('span', 'tile-value', value), h('span', 'muted', note));

/** @param {Insights} insights */
function draw({ days, savings, flakes }) {
  const totals = OUTCOMES.map(({ of }) => sum(days.map(of)));
  const finished = sum(totals);
  const spent = sum(days.map((day) => day.spent_usd));
  const legend = h('ul', 'legend', ...OUTCOMES.map(({ name, tone }, index) =>
    h('li', {}, h('span', `dot ${tone}`), name, h('strong', {}, totals[index]))));
  return [
    h('div', 'tiles',
      figure('Finished', finished.toLocaleString('en'), `sessions in ${days.length} days`),
      figure('Ready or merged', finished ? `${Math.round((100 * totals[0]) / finished)}%` : '–', counted(totals[0], 'session')),
      figure('Spent', dollars(spent), counted(sum(days.map((day) => day.agent_runs)), 'agent run')),
      figure('Runs avoided', sum(savings.map((row) => row.runs_avoided)).toLocaleString('en'), 'needed no agent')),
    h('div', 'halves',
      card('Outcomes', h('span', 'muted', 'By UTC day'), ...(finished
        ? [columns(days, OUTCOMES, (value) => value.toLocaleString('en')), legend]
        : [emptyState('No session has ended', 'Outcomes appear here day by day.')])),
      card('Spend', h('span', 'muted', 'By UTC day'), spent
        ? columns(days, SPEND, (value) => dollars(value).replace(/\.00$/, ''))
        : emptyState('Nothing spent', 'Only agent runs cost money. Waiting is free.')),
      card('Agent runs avoided', h('span', 'muted', 'By reason'), savings.length
        ? ranking(savings.map((row) => ({ name: SAVINGS[row.reason] ?? label(row.reason), value: row.runs_avoided })), 'good')
        : emptyState('None so far', 'A red run that the code did not cause is counted here.')),
      card('Worst flakes', h('span', 'muted', 'Known now'), flakes.length
        ? ranking(flakes.map((row) => ({ name: row.check_name, note: `${row.owner}/${row.repo}`, value: row.times })), 'warn')
        : emptyState('No known flakes', 'A failure that passes on the same commit is listed here.'))),
  ];
}

/** @returns {import('./api.js').Page} */
export function insightsPage() {
  const choices = h('div', { class: 'segments', role: 'group', 'aria-label': 'Period' });
  const body = h('div');

  /** @param {number} days */
  const choice = (days) => h('button', {
    'aria-pressed': String(days === span),
    'data-key': String(days),
    onclick: () => {
      span = days;
      dispatchEvent(new Event('ship:changed'));
    },
  }, `${days} days`);

  async function refresh() {
    const insights = await call('GET', `insights?days=${span}`);
    paint(choices, span, () => SPANS.map(choice));
    paint(body, insights, () => draw(insights));
  }

  document.title = 'Insights · ship';
  return { element: h('div', {}, h('div', 'page-head', h('h1', {}, 'Insights'), choices), body), refresh, everyMs: 15000 };
}
