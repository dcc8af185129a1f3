// Builds the page from nodes. No string is ever parsed as HTML, so text stays text.

/** @typedef {Node | string | number | false | null | undefined} Child */

const SVG = 'http://www.w3.org/2000/svg';
const TOAST_MS = 6000;

const ICONS = {
  check: 'M4 10.5l4 4 8-9',
  cross: 'M5 5l10 10M15 5L5 15',
  pause: 'M7 5v10M13 5v10',
  play: 'M6.5 4.5v11l9-5.5z',
  stop: 'M5.5 5.5h9v9h-9z',
  edit: 'M4 16l.8-3.4L13.5 4 16 6.5l-8.6 8.7z',
  again: 'M4.5 11a5.6 5.6 0 101.4-4.8L4 8M4 4v4h4',
  leave: 'M8 4H4v12h4M8 10h9M13.5 6.5L17 10l-3.5 3.5',
  back: 'M12 5l-5 5 5 5',
  out: 'M7 13l7-7M8 6h6v6',
  search: 'M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4',
  theme: 'M16.5 11.5A7 7 0 018.5 3.5a7 7 0 108 8z',
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | boolean | EventListener>} attributes or just a class
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const given = typeof attributes === 'string' ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(given)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value) element.setAttribute(name, value === true ? '' : value);
  }
  fill(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, children) {
  const nodes = document.createDocumentFragment();
  for (const child of children) {
    if (child || child === 0) nodes.append(typeof child === 'number' ? child.toLocaleString('en') : child);
  }
  element.replaceChildren(nodes);
}

/** @type {WeakMap<Element, string>} */
const painted = new WeakMap();

/**
 * Draws again only when the data has changed, and gives the focus back to the control with the
 * same data-key, so that a live update does not disturb someone who is reading or tabbing.
 * @param {Element} element @param {unknown} data @param {() => Child[]} draw
 */
export function paint(element, data, draw) {
  const text = JSON.stringify(data);
  if (painted.get(element) === text) return;
  painted.set(element, text);
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
  fill(element, draw());
  const again = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 20 20');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', ICONS[name]);
  return svg;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} title @param {...Child} advice */
export const emptyState = (title, ...advice) =>
  h('div', 'empty', h('p', 'empty-title', title), h('p', {}, ...advice));

/** @param {string} title @param {Child} aside @param {...Child} content */
export const card = (title, aside, ...content) =>
  h('section', { class: 'card', 'aria-label': title },
    h('header', 'card-head', h('h2', {}, title), aside), ...content);

/** @param {string} tone @param {string} text */
export const badge = (tone, text) => h('span', `badge ${tone}`, text);

/** @param {string} message @param {string} tone */
export function toast(message, tone) {
  const note = h('p', tone, message);
  byId('toast').replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}
