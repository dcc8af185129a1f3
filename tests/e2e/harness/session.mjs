import assert from 'node:assert/strict';
import { until } from './until.mjs';

export const READY = 'ready_awaiting_human_merge';

const isLive = ({ status }) => ['active', 'paused'].includes(status);

export class Session {
  /** `subject` is the pull request or ticket that carries the tracking comment. */
  constructor(db, id, subject) {
    Object.assign(this, { db, id, subject });
  }

  row() {
    return this.db.row('SELECT * FROM ship_intents WHERE id = $1', this.id);
  }

  why() {
    return this.db.row('SELECT * FROM ship_why($1::uuid)', this.id);
  }

  iterations() {
    return this.db.rows('SELECT * FROM ship_iterations WHERE intent_id = $1 ORDER BY iteration_n', this.id);
  }

  stop() {
    return this.db.value('SELECT ship_stop($1::uuid)', this.id);
  }

  resume() {
    return this.db.value('SELECT ship_resume($1::uuid)', this.id);
  }

  abort() {
    return this.db.value('SELECT ship_abort($1::uuid)', this.id);
  }

  instruct(text) {
    return this.db.value('SELECT ship_instruct($1::uuid, $2)', this.id, text);
  }

  /** Waits for a status, and fails at once if the session ends in another. Returns its row. */
  async reaches(status, blocker) {
    const row = await until(`the session is ${status}`, async () => {
      const now = await this.row();
      return (now.status === status || !isLive(now)) && now;
    });
    assert.equal(row.status, status, row.detail);
    if (blocker !== undefined) assert.equal(row.terminal_blocker_category, blocker, row.detail);
    return row;
  }

  /** Waits for ship_why to give a code, with a detail that matches if asked. Returns its row. */
  diagnosed(code, detail = /(?:)/) {
    return until(`ship_why says ${code}`, async () => {
      const ended = !isLive(await this.row());
      const why = await this.why();
      if (ended) assert.equal(why.diagnosis, code, why.detail);
      if (ended) assert.match(why.detail, detail);
      return why.diagnosis === code && detail.test(why.detail) && why;
    });
  }

  /** Waits for the tracking comment to match. Returns its text. */
  says(pattern) {
    return until(`the tracking comment matches ${pattern}`, async () => {
      const { tracking_comment_id: id } = await this.row();
      const body = this.subject.comments.find((comment) => comment.id === Number(id))?.body;
      return body && pattern.test(body) && body;
    });
  }

  /** Waits until ship has looked at GitHub `times` more times. Call it before asserting that nothing happened. */
  async probed(times = 2) {
    const resting = `SELECT wake_at::text FROM ship_continuations
                     WHERE intent_id = $1 AND lease IS NULL AND action = 'probe' AND wake_at > now()`;
    const wakeTimes = new Set();
    await until(`the session is probed ${times} more times`, async () => {
      const wakeAt = await this.db.value(resting, this.id);
      const row = await this.row();
      if (wakeAt) wakeTimes.add(wakeAt);
      // A paused session is seldom probed, unless an event wakes it.
      if (wakeAt && row.status === 'paused') await this.db.rows('SELECT ship_internal.wake($1)', [this.id]);
      return wakeTimes.size > times || !isLive(row);
    });
  }
}
