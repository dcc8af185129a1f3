import { Refusal, found, nextId, timestamp } from './values.mjs';
import { Words, checkBody } from './words.mjs';

class Comment extends Words {
  announce(action, by) {
    this.issue.repo.emit('issue_comment', action, by, this);
  }

  edit(body, options) {
    return super.edit(checkBody(body), options);
  }

  delete({ by = this.by } = {}) {
    this.issue.comments.splice(this.issue.comments.indexOf(this), 1);
    this.announce('deleted', by);
  }
}

export class Issue extends Words {
  state = 'open';
  locked = false;
  closedAt = null;
  comments = [];
  labels = [];

  constructor(repo, { title, body, by }) {
    super({ title, body, by }, { repo });
    this.number = repo.issues.push(this);
  }

  get isPull() {
    return false;
  }

  get nodeId() {
    return `${this.isPull ? 'PR' : 'I'}_${this.id}`;
  }

  get ref() {
    return `${this.repo.fullName}#${this.number}`;
  }

  get url() {
    return `${this.repo.url}/${this.isPull ? 'pull' : 'issues'}/${this.number}`;
  }

  /** The comments that came through the API, which only ship uses. */
  get shipComments() {
    return this.comments.filter((comment) => comment.viaApi);
  }

  announce(action, by, details = {}) {
    this.updatedAt = timestamp();
    this.repo.emit(this.isPull ? 'pull_request' : 'issues', action, by, { issue: this, ...details });
  }

  /** `action` is the webhook's name for the event. */
  record(event, by, { label, from, action = event } = {}) {
    this.repo.events.push({ id: nextId(), issue: this, event, by, label, from, at: timestamp() });
    this.announce(action, by, { label });
  }

  comment(body, { by = 'alice', viaApi = false } = {}) {
    if (this.locked) throw new Refusal(403, 'Unable to create comment because issue is locked.');
    const comment = new Comment({ body: checkBody(body), by, viaApi }, { issue: this });
    this.comments.push(comment);
    this.updatedAt = timestamp();
    comment.announce('created', by);
    return comment;
  }

  retitle(title, { by = this.by } = {}) {
    this.title = title;
    this.record('renamed', by, { action: 'edited' });
  }

  label(name, { by = 'alice' } = {}) {
    if (this.labels.includes(name)) return;
    this.labels.push(name);
    this.record('labeled', by, { label: name });
  }

  unlabel(name, { by = 'alice' } = {}) {
    const label = this.labels.find((other) => other.toLowerCase() === name.toLowerCase());
    this.labels.splice(this.labels.indexOf(found(label, 'Label does not exist')), 1);
    this.record('unlabeled', by, { label });
  }

  close({ by = 'alice' } = {}) {
    this.state = 'closed';
    this.closedAt = timestamp();
    this.record('closed', by);
  }

  reopen({ by = 'alice' } = {}) {
    this.state = 'open';
    this.closedAt = null;
    this.record('reopened', by);
  }
}
