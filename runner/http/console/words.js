// How codes, times and amounts read.
import { h } from './dom.js';

/** @type {Record<string, string>} */
const PROPER = { ci: 'CI', qa: 'QA', pr: 'PR', github: 'GitHub' };

/** @param {string} code such as ci-untested */
export function label(code) {
  const text = code.replace(/[-_]/g, ' ').replace(/\b(ci|qa|pr|github)\b/g, (word) => PROPER[word]);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {import('./api.js').Summary} session */
export function tone(session) {
  if (session.ending === 'success') return 'good';
  if (session.ending === 'failure') return 'bad';
  if (session.live && session.needs_person) return 'warn';
  return session.diagnosis === 'working' ? 'busy' : 'quiet';
}

/** @param {number} amount */
export const dollars = (amount) => amount.toLocaleString('en', { style: 'currency', currency: 'USD' });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(Math.abs(ms) / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

/** @param {string} moment */
function relative(moment) {
  const ms = Date.parse(moment) - Date.now();
  if (Math.abs(ms) < 60000) return 'just now';
  return ms < 0 ? `${duration(ms)} ago` : `in ${duration(ms)}`;
}

/** @param {string} moment */
export const when = (moment) =>
  h('time', { datetime: moment, title: new Date(moment).toLocaleString() }, relative(moment));

export function refreshTimes() {
  for (const time of document.querySelectorAll('time')) time.textContent = relative(time.dateTime);
}

const COMMAND = /(\bship (?:(?:run|why|stop|resume|abort|instruct) (?:--mission )?[\w./-]+#\d+(?: '[\w ]+')?|(?:serve|watch|doctor)\b))/;

/** Sets off the commands in a next step, so that a click selects one. @param {?string} text */
export const withCommands = (text) =>
  (text ?? '').split(COMMAND).map((part, index) => (index % 2 ? h('code', 'command', part) : part));
