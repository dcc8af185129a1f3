// Enough Markdown for an agent's plan to read well. Links, images and HTML stay as they were typed.
import { h } from './dom.js';

const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +(.*)/;

/** @param {string} text */
export const inline = (text) =>
  text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith('`') ? h('code', {}, part.slice(1, -1)) : h('strong', {}, part.slice(2, -2));
  });

/** @param {HTMLElement} root @param {RegExpExecArray} match */
function addItem(root, [, indent, number, text]) {
  const parent = (indent && root.querySelector(':scope > :last-child > li:last-child')) || root;
  const tag = number ? 'ol' : 'ul';
  if (parent.lastElementChild?.localName !== tag) parent.append(h(tag, { start: number }));
  const item = h('li', {}, ...inline(text));
  parent.lastElementChild?.append(item);
  return item;
}

/** @param {string} text */
export function markdown(text) {
  const root = h('div', 'prose');
  /** @type {?HTMLElement} the block that the next line continues */
  let open = null;
  let fenced = false;
  for (const line of text.split(/\r?\n/)) {
    const item = ITEM.exec(line);
    const heading = /^#{1,6} +(.*)/.exec(line);
    if (line.trimStart().startsWith('```')) {
      fenced = !fenced;
      open = fenced ? root.appendChild(h('pre', { tabindex: '0' })) : null;
    } else if (fenced) {
      open?.append(`${line}\n`);
    } else if (heading) {
      root.append(h('h3', {}, ...inline(heading[1])));
      open = null;
    } else if (item) {
      open = addItem(root, item);
    } else if (line.trim() === '') {
      open = null;
    } else if (open) {
      open.append('\n', ...inline(line.trim()));
    } else {
      open = root.appendChild(h('p', {}, ...inline(line)));
    }
  }
  return root;
}
