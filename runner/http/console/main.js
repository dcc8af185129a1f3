// Signs in, picks the page from the address, and keeps it fresh.
import { ApiError, call, explain, hasToken, keepToken } from './api.js';
import { boardPage } from './board.js';
import { byId, emptyState, fill, h, icon, toast } from './dom.js';
import { insightsPage } from './insights.js';
import { sessionPage } from './session.js';
import { refreshTimes } from './words.js';

const THEME_KEY = 'ship.theme';
const RETRY_MS = 2000;
const main = byId('page');

/** @type {?import('./api.js').Holder} */
let holder = null;
/** Each navigation is a visit. One that is no longer current draws nothing. */
let visit = new AbortController();

function applyTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? system;
}

function switchTheme() {
  localStorage.setItem(THEME_KEY, document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
  applyTheme();
}

async function signOut() {
  try {
    await call('DELETE', 'token');
    keepToken(null);
    navigate();
  } catch (error) {
    toast(explain(error), 'bad');
  }
}

function drawBar() {
  byId('pages').hidden = !holder;
  for (const link of byId('pages').querySelectorAll('a')) {
    link.ariaCurrent = (link.hash === '#/insights') === (location.hash === '#/insights') ? 'page' : null;
  }
  fill(byId('account'), [
    holder && h('span', 'who', holder.name, holder.role !== 'operator' && ' (read-only)'),
    h('button', { class: 'plain', 'aria-label': 'Switch between light and dark', onclick: switchTheme }, icon('theme')),
    holder && h('button', { class: 'plain sign-out', 'aria-label': 'Sign out', title: 'Sign out, and revoke this token', onclick: signOut },
      icon('leave'), h('span', {}, 'Sign out')),
  ]);
}

/** @param {?string} text */
function showTrouble(text) {
  byId('trouble').hidden = !text;
  if (byId('trouble').textContent !== text) byId('trouble').textContent = text;
}

/** @param {boolean} refused */
function showSignIn(refused) {
  holder = null;
  drawBar();
  showTrouble(null);
  document.title = 'Sign in · ship';
  fill(main, [h('div', 'card sign-in',
    h('img', { src: 'console/icon.svg', alt: '', width: '48', height: '48' }),
    h('h1', {}, 'Sign in to ship'),
    refused && h('p', 'refused', 'That link has expired or was revoked.'),
    h('p', {}, 'Run this where ship’s database is in reach, and open the link that it prints.'),
    h('code', 'command', 'ship console'))]);
}

/** @param {import('./api.js').Holder} signedIn */
function choosePage(signedIn) {
  const wanted = new URLSearchParams(location.hash.replace('#/sessions/', 'session=')).get('session');
  if (wanted) return sessionPage(signedIn, wanted);
  return location.hash === '#/insights' ? insightsPage() : boardPage(signedIn);
}

/** Whether trying again may help. @param {unknown} error */
function showFailure(error) {
  const text = explain(error);
  const status = error instanceof ApiError ? error.status : 0;
  if (status === 0 || status >= 500) {
    showTrouble(`${text} Trying again…`);
    return true;
  }
  if (status === 401) {
    keepToken(null);
    showSignIn(true);
  } else {
    fill(main, [h('div', 'card', emptyState('There is nothing here', text, ' ', h('a', { href: '#/' }, 'Back to the board')))]);
  }
  return false;
}

/** Refreshes the page in turn: after its interval, at once after a change, and not while hidden. @param {AbortSignal} left */
async function keepFresh(left) {
  /** @type {?import('./api.js').Page} */
  let page = null;
  let wake = () => {};
  addEventListener('ship:changed', () => wake(), { signal: left });
  document.addEventListener('visibilitychange', () => wake(), { signal: left });

  while (!left.aborted) {
    const woken = new Promise((resolve) => (wake = () => resolve(null)));
    let pause = RETRY_MS;
    try {
      if (!page) {
        holder ??= await call('GET', 'token');
        drawBar();
        page = holder && choosePage(holder);
      }
      await page?.refresh();
      if (left.aborted || !page) return;
      if (!page.element.isConnected) show(page.element);
      showTrouble(null);
      refreshTimes();
      pause = page.everyMs;
    } catch (error) {
      if (left.aborted || !showFailure(error)) return;
    }
    if (!document.hidden) setTimeout(wake, pause);
    await woken;
  }
}

/** @param {HTMLElement} element */
function show(element) {
  main.replaceChildren(element);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function navigate() {
  // The token is in the fragment, which a browser sends to no server.
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    keepToken(token);
    holder = null;
    history.replaceState(null, '', '#/');
  }
  visit.abort();
  visit = new AbortController();
  if (hasToken()) keepFresh(visit.signal);
  else showSignIn(false);
}

addEventListener('keydown', (event) => {
  const search = document.getElementById('search');
  if (event.key === '/' && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener('hashchange', navigate);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', applyTheme);
applyTheme();
navigate();
