import { call } from './api.js';
import { restartButton, resumeButton } from './controls.js';
import { badge, emptyState, h, icon, paint } from './dom.js';
import { counted, dollars, label, tone, when, withCommands } from './words.js';

/**
 * @typedef {import('./api.js').Summary} Summary
 * @typedef {{lane: string, total: number, items: Summary[]}} Lane
 */

/** @type {Record<string, {title: string, tone: string, none: string}>} */
const LANES = {
  needs_you: { title: 'Needs you', tone: 'warn', none: 'Nothing needs you.' },
  running: { title: 'Running', tone: 'busy', none: 'Nothing is running.' },
  waiting: { title: 'Waiting', tone: 'quiet', none: 'Nothing is waiting.' },
  finished: { title: 'Finished', tone: 'good', none: 'Nothing has finished in the last day.' },
};
const LANE_SIZE = 25;
const FILTERED_LANE_SIZE = 200;
const REF = /^(https?:\/\/\S+\/\d+\S*|[\w.-]+\/[\w.-]+#\d+)$/;

// These survive a visit to another page.
let search = '';
let onlyLane = '';

/** @param {Summary} session @param {boolean} urgent @param {boolean} mayControl */
function row(session, urgent, mayControl) {
  const resumable = mayControl && session.status === 'paused';
  const restartable = mayControl && urgent && !session.live;
  return h('li', `row ${tone(session)}`,
    h('div', 'row-main',
      h('a', { class: 'row-title', href: `#/sessions/${session.id}`, 'data-key': session.id },
        session.title || session.ref),
      h('p', 'meta', h('span', 'ref', session.ref),
        session.kind === 'mission' && h('span', {}, session.live ? `Mission · ${label(session.stage)}` : 'Mission'),
        h('span', {}, dollars(session.spent_usd)),
        when(session.terminated_at ?? session.updated_at)),
      urgent ? h('p', 'row-detail', session.detail) : h('p', 'row-detail brief', session.headline),
      urgent && !resumable && h('p', 'row-next', ...withCommands(session.next_step))),
    h('div', 'row-side', badge(tone(session), session.label),
      resumable && resumeButton(session), restartable && restartButton(session)));
}

/** @param {Lane} lane @param {boolean} mayControl */
function laneSection({ lane, total, items }, mayControl) {
  const { title, none } = LANES[lane];
  return h('section', { class: 'lane', 'aria-label': title },
    h('h2', {}, title, h('span', 'count', total)),
    total === 0
      ? h('p', 'lane-empty', search ? 'No match here.' : none)
      : h('ul', 'card rows', ...items.map((item) => row(item, lane === 'needs_you', mayControl))),
    total > items.length &&
      h('p', 'lane-more', `The latest ${items.length} of ${total.toLocaleString('en')}. Filter or search for more.`));
}

/** @param {Lane} lane @param {() => void} changed */
function tile({ lane, total }, changed) {
  const onclick = () => {
    onlyLane = onlyLane === lane ? '' : lane;
    changed();
  };
  return h('button', {
    class: `tile ${total ? LANES[lane].tone : 'quiet'}`,
    'aria-pressed': String(onlyLane === lane),
    'data-key': lane,
    onclick,
  }, h('span', 'tile-name', LANES[lane].title), h('span', 'tile-value', total));
}

const nothingToShow = () =>
  search
    ? emptyState(`Nothing matches “${search}”`, 'Search covers live sessions and the last seven days. ',
      'For an older one, type its ref and press Enter.')
    : emptyState('Nothing is going on', 'Start a session with ', h('code', 'command', 'ship run owner/repo#12'),
      ', or comment ', h('code', 'command', 'bot:ship'), ' on a pull request or a ticket.');

/** @param {() => void} changed */
function searchBox(changed) {
  const input = h('input', {
    type: 'search', id: 'search', value: search, autocomplete: 'off', maxlength: '200',
    'aria-label': 'Search', placeholder: 'Repository, number or title',
  });
  input.oninput = () => {
    search = input.value.trim();
    changed();
  };
  input.onkeydown = (event) => {
    if (event.key === 'Enter' && REF.test(search)) location.hash = `#/sessions/${encodeURIComponent(search)}`;
  };
  return h('div', 'search', icon('search'), input, h('kbd', { 'aria-hidden': 'true' }, '/'));
}

/** @param {import('./api.js').Holder} holder @returns {import('./api.js').Page} */
export function boardPage(holder) {
  const changed = () => dispatchEvent(new Event('ship:changed'));
  const fleet = h('p', 'fleet');
  const tiles = h('div', { class: 'tiles', role: 'group', 'aria-label': 'Filter' });
  const list = h('div');

  async function refresh() {
    const query = new URLSearchParams({ q: search, limit: String(onlyLane ? FILTERED_LANE_SIZE : LANE_SIZE) });
    /** @type {{runners: number, lanes: Lane[]}} */
    const { runners, lanes } = await call('GET', `board?${query}`);
    const shown = lanes.filter(({ lane, total }) =>
      onlyLane ? lane === onlyLane : total > 0 || (lane === 'needs_you' && !search));

    document.title = lanes[0].total ? `(${lanes[0].total}) Board · ship` : 'Board · ship';
    paint(fleet, runners, () => [h('span', `dot ${runners ? 'good' : 'bad'}`), `${counted(runners, 'runner')} up`]);
    paint(tiles, [lanes.map(({ total }) => total), onlyLane], () => lanes.map((lane) => tile(lane, changed)));
    paint(list, [shown, search], () =>
      lanes.some(({ total }) => total > 0)
        ? shown.map((lane) => laneSection(lane, holder.role === 'operator'))
        : [h('div', 'card', nothingToShow())]);
  }

  const head = h('div', 'page-head', h('div', {}, h('h1', {}, 'Board'), fleet), searchBox(changed));
  return { element: h('div', {}, head, tiles, list), refresh, everyMs: 2000 };
}
