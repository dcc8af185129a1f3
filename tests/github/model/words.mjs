import { invalid, nextId, timestamp } from './values.mjs';

const MAX_BODY_BYTES = 262_144;

export function checkBody(body) {
  if (!body.trim()) throw invalid('IssueComment', 'Body cannot be blank');
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) {
    throw invalid('IssueComment', 'Body is too long (maximum is 65536 characters)');
  }
  return body;
}

/** What issues, comments and reviews share: a body, which its author or any writer can edit. */
export class Words {
  id = nextId();
  createdAt = timestamp();
  updatedAt = this.createdAt;
  editor = null;
  editedAt = null;
  minimized = false;
  reactions = [];
  /** Earlier bodies, oldest first. */
  history = [];

  /** `parents` are kept out of sight, so that a failed assertion does not print the whole repository. */
  constructor(fields, parents) {
    Object.assign(this, fields);
    for (const [name, value] of Object.entries(parents)) Object.defineProperty(this, name, { value });
  }

  edit(body, { by = this.by } = {}) {
    this.history.push(this.body);
    Object.assign(this, { body, editor: by, editedAt: timestamp(), updatedAt: timestamp() });
    this.announce('edited', by);
    return this;
  }

  /** "Hide". Like a reaction, it sends no webhook. */
  minimize() {
    this.minimized = true;
  }

  react(content, { by = 'bob' } = {}) {
    const earlier = this.reactions.find((other) => other.by === by && other.content === content);
    if (!earlier) this.reactions.push({ id: nextId(), by, content, at: timestamp() });
    return earlier ?? this.reactions.at(-1);
  }
}
