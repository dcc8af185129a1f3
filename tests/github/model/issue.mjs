import { Refusal, found, invalid, nextId, timestamp } from './values.mjs';

const MAX_BODY_BYTES = 262_144;

export function checkBody(body) {
  if (!body.trim()) throw invalid('IssueComment', 'Body cannot be blank');
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) {
    throw invalid('IssueComment', 'Body is too long (maximum is 65536 characters)');
  }
  return body;
}

class Comment {
  id = nextId();
  createdAt = timestamp();
  updatedAt = this.createdAt;
  reactions = [];
  /** Earlier bodies, oldest first. */
  history = [];

  constructor(issue, body, by, viaApi) {
    Object.assign(this, { body: checkBody(body), by, viaApi });
    Object.defineProperty(this, 'issue', { value: issue });
  }

  edit(body, { by = this.by } = {}) {
    checkBody(body);
    this.history.push(this.body);
    this.body = body;
    this.updatedAt = timestamp();
    this.issue.repo.emit('issue_comment', 'edited', by, this);
    return this;
  }

  delete({ by = this.by } = {}) {
    this.issue.comments.splice(this.issue.comments.indexOf(this), 1);
    this.issue.repo.emit('issue_comment', 'deleted', by, this);
  }
}

export class Issue {
  id = nextId();
  state = 'open';
  locked = false;
  createdAt = timestamp();
  updatedAt = this.createdAt;
  closedAt = null;
  comments = [];
  labels = [];

  constructor(repo, { title, body, by }) {
    Object.assign(this, { title, body, by, number: repo.issues.push(this) });
    Object.defineProperty(this, 'repo', { value: repo });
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

  record(event, by, label) {
    this.repo.events.push({ id: nextId(), issue: this, event, by, label, at: timestamp() });
    this.announce(event, by, { label });
  }

  comment(body, { by = 'alice', viaApi = false } = {}) {
    if (this.locked) throw new Refusal(403, 'Unable to create comment because issue is locked.');
    const comment = new Comment(this, body, by, viaApi);
    this.comments.push(comment);
    this.updatedAt = timestamp();
    this.repo.emit('issue_comment', 'created', by, comment);
    return comment;
  }

  label(name, { by = 'alice' } = {}) {
    if (this.labels.includes(name)) return;
    this.labels.push(name);
    this.record('labeled', by, name);
  }

  unlabel(name, { by = 'alice' } = {}) {
    const label = this.labels.find((other) => other.toLowerCase() === name.toLowerCase());
    this.labels.splice(this.labels.indexOf(found(label, 'Label does not exist')), 1);
    this.record('unlabeled', by, label);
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
