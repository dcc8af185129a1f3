// Resume, Send changes, Pause and Stop.
import { call, explain, sessionPath } from './api.js';
import { h, icon, toast } from './dom.js';

/** @typedef {import('./api.js').Summary} Summary */

/**
 * Sends a command with its button disabled, says what happened, and has the page refresh.
 * Gives the reply, or null if it failed.
 * @param {HTMLButtonElement} button @param {string} path @param {object} body
 */
async function send(button, path, body) {
  if (button.ariaDisabled) return null;
  button.ariaDisabled = 'true';
  try {
    const reply = await call('POST', path, body);
    toast(reply.message ?? `ship is at work on ${reply.ref}.`, 'good');
    return reply;
  } catch (error) {
    toast(explain(error), 'bad');
    return null;
  } finally {
    button.ariaDisabled = null;
    dispatchEvent(new Event('ship:changed'));
  }
}

/** It names the hold on show, so a late click cannot release the next one. @param {Summary} session */
export function resumeButton(session) {
  const button = h('button', { class: 'primary', 'data-key': `go:${session.id}` }, icon('play'), 'Resume');
  button.onclick = () => send(button, sessionPath(session.id, 'resume'), { held_at: session.held_at });
  return button;
}

/** An ended session cannot resume, so this starts a new one and shows it. @param {Summary} session */
export function restartButton(session) {
  const button = h('button', { 'data-key': `again:${session.id}` }, icon('again'), 'Start again');
  button.onclick = async () => {
    const started = await send(button, session.kind === 'mission' ? 'missions' : 'sessions', { ref: session.ref });
    if (started) location.hash = `#/sessions/${started.id}`;
  };
  return button;
}

/** @param {Summary} session */
export function pauseButton(session) {
  const button = h('button', { 'data-key': `go:${session.id}` }, icon('pause'), 'Pause');
  button.onclick = () => send(button, sessionPath(session.id, 'pause'), {});
  return button;
}

/** @param {Summary} session */
function confirmStop(session) {
  const stop = h('button', 'danger solid', 'Stop for good');
  const dialog = h('dialog', { 'aria-label': `Stop ${session.ref}?` },
    h('h2', {}, `Stop ${session.ref}?`),
    h('p', {}, 'This ends the session, and any agent that is running. The branch and the pull request ',
      'stay as they are, and you can start again later.'),
    h('div', 'actions', h('button', { autofocus: true, onclick: () => dialog.close() }, 'Cancel'), stop));
  stop.onclick = () => send(stop, sessionPath(session.id, 'stop'), {}).then(() => dialog.close());
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
}

/** @param {Summary} session */
export const stopButton = (session) =>
  h('button', { class: 'danger', 'data-key': 'stop', onclick: () => confirmStop(session) },
    icon('stop'), 'Stop');

/** The form outlives live updates, so that nothing typed is lost. @param {() => string} sessionId */
export function changesForm(sessionId) {
  const text = h('textarea', { id: 'changes', rows: '4', required: true });
  const submit = h('button', 'primary', 'Send');
  const form = h('form', { class: 'changes', hidden: true },
    h('label', { for: 'changes' }, 'What should change?'),
    text,
    h('div', 'actions', submit,
      h('button', { type: 'button', onclick: () => (form.hidden = true) }, 'Cancel'),
      h('span', 'muted', 'At a hold, the held stage runs again with this feedback.')));
  const button = h('button', { 'data-key': 'changes' }, icon('edit'), 'Send changes');

  button.onclick = () => {
    form.hidden = false;
    text.focus();
  };
  text.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!(await send(submit, sessionPath(sessionId(), 'instructions'), { text: text.value }))) return;
    form.reset();
    form.hidden = true;
    button.focus();
  };
  return { form, button };
}
